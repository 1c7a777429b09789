# GLM-4.5 to 4.7: GQA, with DeepSeek's experts.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp, moe]
features: [no_output_bias]
keys:
  hidden_size: 4096
  num_hidden_layers: 46
  num_attention_heads: 96
  intermediate_size: 10944
  vocab_size: 151552
  max_position_embeddings: 131072
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 8
  head_dim: null
  attention_bias: null
  use_qk_norm: null
  partial_rotary_factor: 0.5
  first_k_dense_replace: 1
  n_shared_experts: 1
  num_local_experts: 128
  num_experts_per_tok: 8
  moe_intermediate_size: 1408
modules:
  shared_gate: mlp.shared_experts.gate_proj
  shared_up: mlp.shared_experts.up_proj
  shared_down: mlp.shared_experts.down_proj
