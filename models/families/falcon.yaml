# Falcon: multi-query attention beside the MLP.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [classic]
keys:
  hidden_size: 4544
  num_hidden_layers: 32
  num_attention_heads: 71
  intermediate_size: null
  vocab_size: 65024
  max_position_embeddings: 2048
  hidden_act: gelu
  tie_word_embeddings: true
  num_key_value_heads: null
  bias: null
  multi_query: true
  parallel_attn: true
  new_decoder_architecture: null
  num_ln_in_parallel_attn: null
  alibi: null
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
