# DeepSeek-V3, R1 and Kimi K2: MLA, and experts beside a shared one.
source: the defaults of its configuration class in transformers 5.17
types: [kimi_k2]
blocks: [latent_attention, mlp, moe]
keys:
  hidden_size: 7168
  num_hidden_layers: 61
  num_attention_heads: 128
  intermediate_size: 18432
  vocab_size: 129280
  max_position_embeddings: 4096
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
  first_k_dense_replace: 3
  n_shared_experts: 1
  num_local_experts: 256
  num_experts_per_tok: 8
  moe_intermediate_size: 2048
modules:
  shared_gate: mlp.shared_experts.gate_proj
  shared_up: mlp.shared_experts.up_proj
  shared_down: mlp.shared_experts.down_proj
