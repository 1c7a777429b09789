# OPT: learned positions and LayerNorm.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [classic, positions, spare_positions, dropout]
keys:
  hidden_size: 768
  num_hidden_layers: 12
  num_attention_heads: 12
  intermediate_size: 3072
  vocab_size: 50272
  max_position_embeddings: 2048
  hidden_act: relu
  tie_word_embeddings: true
  enable_bias: true
  do_layer_norm_before: true
  _remove_final_layer_norm: null
  layer_norm_elementwise_affine: true
  word_embed_proj_dim: null
modules:
  layers: decoder.layers
  table: decoder.embed_tokens
  output: self_attn.out_proj
  up: fc1
  down: fc2
