# Kimi K2.5's vision tower, which takes images of any size.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [vision, any_size, classic, biases]
keys:
  hidden_size: 1152
  num_hidden_layers: 27
  num_attention_heads: 16
  intermediate_size: 4304
  hidden_act: gelu
  patch_size: 14
  num_channels: 3
  spatial_merge_size: 2
  num_position_embeddings: 4096
spellings:
  hidden_size: [hidden_size, vt_hidden_size]
  num_hidden_layers: [num_hidden_layers, vt_num_hidden_layers]
  num_attention_heads: [num_attention_heads, vt_num_attention_heads]
  intermediate_size: [intermediate_size, vt_intermediate_size]
