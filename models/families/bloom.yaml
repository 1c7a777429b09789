# BLOOM: ALiBi in place of positions.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [classic, biases, no_rope, embedding_norm]
keys:
  hidden_size: 64
  num_hidden_layers: 2
  num_attention_heads: 8
  intermediate_size: null
  vocab_size: 250880
  max_position_embeddings: null
  hidden_act: gelu
  tie_word_embeddings: true
modules:
  root: transformer
  layers: h
  table: word_embeddings
  query: self_attention.query_key_value
  key: self_attention.query_key_value
  value: self_attention.query_key_value
  output: self_attention.dense
  up: mlp.dense_h_to_4h
  down: mlp.dense_4h_to_h
