# mT5: T5 with a gated MLP.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [encoder_decoder, no_rope, dropout]
keys:
  hidden_size: 512
  num_hidden_layers: 8
  num_attention_heads: 6
  intermediate_size: 1024
  vocab_size: 250112
  max_position_embeddings: null
  tie_word_embeddings: true
  head_dim: 64
  num_decoder_layers: null
  feed_forward_proj: gated-gelu
  relative_attention_num_buckets: 32
modules:
  root: ""
  layers: encoder.block
  table: shared
  query: layer.0.SelfAttention.q
  key: layer.0.SelfAttention.k
  value: layer.0.SelfAttention.v
  output: layer.0.SelfAttention.o
  gate: layer.1.DenseReluDense.wi_0
  up: [layer.1.DenseReluDense.wi_1, layer.1.DenseReluDense.wi]
  down: layer.1.DenseReluDense.wo
  decoder_layers: decoder.block
  decoder_gate: layer.2.DenseReluDense.wi_0
  decoder_up: [layer.2.DenseReluDense.wi_1, layer.2.DenseReluDense.wi]
  decoder_down: layer.2.DenseReluDense.wo
  cross_query: layer.1.EncDecAttention.q
  cross_key: layer.1.EncDecAttention.k
  cross_value: layer.1.EncDecAttention.v
  cross_output: layer.1.EncDecAttention.o
