# Qwen-Image: a diffusion transformer for images, with joint layers.
source: the defaults of its model and its pipeline in diffusers 0.35
like: flux
types: [QwenImageTransformer2DModel]
without: [num_single_layers, pooled_projection_dim]
keys:
  num_hidden_layers: 60
  out_channels: 16
  patch_size: 2
  text_dim: 3584
  scale_factor_spatial: 8
  denoising_steps: 50
  passes_per_step: 2
