# GPT-NeoX and Pythia: attention and the MLP side by side.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [classic, mlp_bias]
keys:
  hidden_size: 6144
  num_hidden_layers: 44
  num_attention_heads: 64
  intermediate_size: 24576
  vocab_size: 50432
  max_position_embeddings: 2048
  hidden_act: gelu
  tie_word_embeddings: null
  attention_bias: true
  use_parallel_residual: true
  partial_rotary_factor: 0.25
modules:
  root: gpt_neox
  table: embed_in
  head: [embed_out, lm_head]
  query: attention.query_key_value
  key: attention.query_key_value
  value: attention.query_key_value
  output: attention.dense
  up: mlp.dense_h_to_4h
  down: mlp.dense_4h_to_h
