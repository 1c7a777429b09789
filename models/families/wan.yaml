# Wan 2.1 and 2.2: a diffusion transformer for video, which attends to its text.
source: the defaults of its model and its pipeline in diffusers 0.35
types: [WanTransformer3DModel]
blocks: [attention, cross_attention, mlp]
features: [diffusion, classic, biases, joint_qk_norm]
ignores: [cross_attn_norm, qk_norm, eps, rope_max_seq_len]
keys:
  num_hidden_layers: 40
  num_attention_heads: 40
  head_dim: 128
  intermediate_size: 13824
  in_channels: 16
  out_channels: 16
  patch_size: 2
  text_dim: 4096
  freq_dim: 256
  boundary_ratio: null
  scale_factor_spatial: 8
  scale_factor_temporal: 4
  image_width: 832
  image_height: 480
  frames: 81
  text_tokens: 512
  denoising_steps: 50
  passes_per_step: 2
spellings:
  head_dim: attention_head_dim
