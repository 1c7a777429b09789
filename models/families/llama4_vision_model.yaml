# Llama 4's vision tower.
source: the defaults of its configuration class in transformers 5.17
like: clip_vision_model
keys:
  num_hidden_layers: 34
  num_attention_heads: 16
  intermediate_size: 5632
  image_size: 448
  patch_size: 14
  spatial_merge_size: 2
  projector_input_dim: 4096
  projector_output_dim: 4096
