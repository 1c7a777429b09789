# SigLIP's vision transformer, as a tower.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [vision, classic, biases, positions]
keys:
  hidden_size: 768
  num_hidden_layers: 12
  num_attention_heads: 12
  intermediate_size: 3072
  hidden_act: gelu
  image_size: 224
  patch_size: 16
  num_channels: 3
