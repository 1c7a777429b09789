# DeepSeek-V2: MLA, and experts beside shared ones.
source: the defaults of its configuration class in transformers 5.17
blocks: [latent_attention, mlp, moe]
keys:
  hidden_size: 4096
  num_hidden_layers: 32
  num_attention_heads: 32
  intermediate_size: 11008
  vocab_size: 102400
  max_position_embeddings: 2048
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: null
  head_dim: null
  attention_bias: null
  q_lora_rank: 1536
  kv_lora_rank: 512
  qk_nope_head_dim: 128
  qk_rope_head_dim: 64
  v_head_dim: 128
  moe_layer_freq: null
  mlp_bias: null
  first_k_dense_replace: null
  n_shared_experts: 2
  num_local_experts: 64
  num_experts_per_tok: null
  moe_intermediate_size: 1407
modules:
  shared_gate: mlp.shared_experts.gate_proj
  shared_up: mlp.shared_experts.up_proj
  shared_down: mlp.shared_experts.down_proj
