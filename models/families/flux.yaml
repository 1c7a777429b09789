# FLUX.1: a diffusion transformer for images, with joint and then single-stream layers.
source: the defaults of its model and its pipeline in diffusers 0.35
types: [FluxTransformer2DModel]
blocks: [joint_attention, mlp]
features: [diffusion, classic, biases, qk_norm]
ignores: [axes_dims_rope]
keys:
  num_hidden_layers: 19
  num_single_layers: 38
  num_attention_heads: 24
  head_dim: 128
  in_channels: 64
  out_channels: null
  patch_size: 1
  text_dim: 4096
  pooled_projection_dim: 768
  guidance_embeds: null
  scale_factor_spatial: 16  # the VAE shrinks by 8, and the pipeline packs 2 x 2
  image_width: 1024
  image_height: 1024
  text_tokens: 512
  denoising_steps: 28
  passes_per_step: 1
spellings:
  head_dim: attention_head_dim
  text_dim: joint_attention_dim
