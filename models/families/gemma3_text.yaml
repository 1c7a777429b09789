# The language model of Gemma 3: five layers in six have a sliding window.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [post_norms, qk_norm, windows]
keys:
  hidden_size: 2304
  num_hidden_layers: 26
  num_attention_heads: 8
  intermediate_size: 9216
  vocab_size: 262208
  max_position_embeddings: 131072
  hidden_act: gelu
  tie_word_embeddings: true
  hidden_activation: null
  head_dim: 256
  attention_bias: null
  num_key_value_heads: 4
  sliding_window: 4096
  sliding_window_pattern: 6
  layer_types: null
