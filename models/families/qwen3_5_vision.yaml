# Qwen3.5's vision tower.
source: the defaults of its configuration class in transformers 5.17
types: [qwen3_5_moe_vision]
blocks: [attention, mlp]
features: [vision, any_size, classic, biases]
keys:
  hidden_size: 1152
  num_hidden_layers: 27
  num_attention_heads: 16
  intermediate_size: 4304
  hidden_act: gelu
  patch_size: 16
  num_channels: 3
  temporal_patch_size: 2
  spatial_merge_size: 2
  num_position_embeddings: 2304
spellings:
  num_hidden_layers: depth
  num_channels: [in_channels, in_chans]
