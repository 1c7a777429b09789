# CLIP's vision transformer, alone or as a tower.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [vision, classic, biases, embedding_norm, positions, class_token]
keys:
  hidden_size: 768
  num_hidden_layers: 12
  num_attention_heads: 12
  intermediate_size: 3072
  hidden_act: gelu
  image_size: 224
  patch_size: 32
  num_channels: 3
  projection_dim: 512
modules:
  root: vision_model
  layers: encoder.layers
  output: self_attn.out_proj
  up: mlp.fc1
  down: mlp.fc2
