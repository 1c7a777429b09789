# Gemma 2: every other layer has a sliding window.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [post_norms, windows]
keys:
  hidden_size: 2304
  num_hidden_layers: 26
  num_attention_heads: 8
  intermediate_size: 9216
  vocab_size: 256000
  max_position_embeddings: 8192
  hidden_act: gelu
  tie_word_embeddings: true
  hidden_activation: null
  head_dim: 256
  attention_bias: null
  num_key_value_heads: 4
  sliding_window: 4096
  sliding_window_pattern: 2
  layer_types: null
