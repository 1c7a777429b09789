# ViT: an encoder of patches.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [vision, classic, biases, pooler, positions, class_token]
keys:
  hidden_size: 768
  num_hidden_layers: 12
  num_attention_heads: 12
  intermediate_size: 3072
  hidden_act: gelu
  image_size: 224
  patch_size: 16
  num_channels: 3
  qkv_bias: true
  pooler_output_size: null
  head_dim: null
modules:
  root: vit
  layers: encoder.layer
  query: attention.attention.query
  key: attention.attention.key
  value: attention.attention.value
  output: attention.output.dense
  up: intermediate.dense
  down: output.dense
