# Qwen2-VL's vision tower, which takes images of any size.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [vision, any_size, classic, biases]
keys:
  hidden_size: 1280
  num_hidden_layers: 32
  num_attention_heads: 16
  mlp_ratio: 4
  hidden_act: gelu
  patch_size: 14
  num_channels: 3
  temporal_patch_size: 2
  spatial_merge_size: 2
spellings:
  num_hidden_layers: depth
  num_channels: [in_channels, in_chans]
  hidden_size: embed_dim
