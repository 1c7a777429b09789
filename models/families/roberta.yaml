# RoBERTa: BERT with another vocabulary.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [encoder, classic, biases, positions, embedding_norm, no_final_norm, pooler, dropout]
keys:
  hidden_size: 768
  num_hidden_layers: 12
  num_attention_heads: 12
  intermediate_size: 3072
  vocab_size: 50265
  max_position_embeddings: 512
  hidden_act: gelu
  tie_word_embeddings: true
  type_vocab_size: 2
modules:
  root: [bert, roberta]
  layers: encoder.layer
  table: embeddings.word_embeddings
  head: [cls.predictions.decoder, lm_head.decoder]
  query: attention.self.query
  key: attention.self.key
  value: attention.self.value
  output: attention.output.dense
  up: intermediate.dense
  down: output.dense
