# Gemma 4's vision tower, which scales each image to a budget of tokens.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [vision, any_size, post_norms, qk_norm, no_final_norm]
keys:
  hidden_size: 768
  num_hidden_layers: 16
  num_attention_heads: 12
  num_key_value_heads: 12
  head_dim: 64
  intermediate_size: 3072
  hidden_act: gelu
  patch_size: 16
  num_channels: 3
  position_embedding_size: 10240
  spatial_merge_size: 3
spellings:
  spatial_merge_size: pooling_kernel_size
