# Mistral: a dense decoder with a sliding window.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [windows]
keys:
  hidden_size: 4096
  num_hidden_layers: 32
  num_attention_heads: 32
  intermediate_size: 14336
  vocab_size: 32000
  max_position_embeddings: 131072
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 8
  head_dim: null
  sliding_window: 4096
  layer_types: null
