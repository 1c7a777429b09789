# Qwen2.5-VL's vision tower: most layers attend within square windows.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [vision, any_size, biases]
keys:
  hidden_size: 3584
  num_hidden_layers: 32
  num_attention_heads: 16
  intermediate_size: 3420
  hidden_act: silu
  patch_size: 14
  num_channels: 3
  temporal_patch_size: 2
  spatial_merge_size: 2
  window_size: 112
  fullatt_block_indexes: null
spellings:
  num_hidden_layers: depth
  num_channels: [in_channels, in_chans]
