# Pixtral's vision tower, which takes images of any size up to a limit.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [vision, any_size, embedding_norm, no_final_norm]
keys:
  hidden_size: 1024
  num_hidden_layers: 24
  num_attention_heads: 16
  intermediate_size: 4096
  hidden_act: gelu
  image_size: 1024
  patch_size: 16
  num_channels: 3
