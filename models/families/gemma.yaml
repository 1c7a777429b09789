# Gemma: a dense decoder with tied embeddings.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
keys:
  hidden_size: 3072
  num_hidden_layers: 28
  num_attention_heads: 16
  intermediate_size: 24576
  vocab_size: 256000
  max_position_embeddings: 8192
  hidden_act: gelu
  tie_word_embeddings: true
  hidden_activation: null
  head_dim: 256
  attention_bias: null
  num_key_value_heads: 16
