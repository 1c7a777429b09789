# Qwen3 with experts.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp, moe]
features: [qk_norm, switched_windows]
keys:
  hidden_size: 2048
  num_hidden_layers: 24
  num_attention_heads: 32
  intermediate_size: 6144
  vocab_size: 151936
  max_position_embeddings: 32768
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 4
  head_dim: null
  attention_bias: null
  use_sliding_window: null
  sliding_window: 4096
  num_local_experts: 128
  num_experts_per_tok: 8
  moe_intermediate_size: 768
  decoder_sparse_step: null
  mlp_only_layers: null
