# Qwen1.5-MoE and Qwen2-MoE: experts beside a gated shared one.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp, moe]
features: [switched_windows, alternate_windows, weighted_shared]
keys:
  hidden_size: 2048
  num_hidden_layers: 24
  num_attention_heads: 16
  intermediate_size: 5632
  vocab_size: 151936
  max_position_embeddings: 32768
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 16
  head_dim: null
  qkv_bias: true
  use_sliding_window: null
  sliding_window: 4096
  max_window_layers: 28
  layer_types: null
  num_local_experts: 60
  num_experts_per_tok: 4
  moe_intermediate_size: 1408
  shared_expert_intermediate_size: 5632
  decoder_sparse_step: null
  mlp_only_layers: null
