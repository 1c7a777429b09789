# Qwen3: a dense decoder that norms its queries and keys.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [qk_norm, switched_windows]
keys:
  hidden_size: 4096
  num_hidden_layers: 32
  num_attention_heads: 32
  intermediate_size: 22016
  vocab_size: 151936
  max_position_embeddings: 32768
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 32
  head_dim: 128
  attention_bias: null
  use_sliding_window: null
  sliding_window: 4096
  max_window_layers: 28
  layer_types: null
