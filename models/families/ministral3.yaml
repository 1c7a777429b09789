# Ministral 3 and Devstral 2: Mistral's dense layer, with no window by default.
source: the defaults of its configuration class in transformers 5.17
like: mistral
without: [layer_types]
keys:
  num_hidden_layers: 34
  vocab_size: 131072
  max_position_embeddings: 262144
  head_dim: 128
  sliding_window: null
