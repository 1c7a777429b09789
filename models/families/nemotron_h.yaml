# Nemotron-H and Nemotron 3: each layer is one block, of Mamba-2, attention, an ungated MLP or experts.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mamba2, mlp, moe]
features: [single_blocks, ungated, no_rope]
ignores: [attention_head_dim, tie_word_embeddings, num_hidden_layers, n_shared_experts, partial_rotary_factor, chunk_size, expand, mamba_hidden_act,
  num_logits_to_keep, rescale_prenorm_residual, residual_in_fp32, time_step_floor, time_step_limit, time_step_max,
  time_step_min, use_mamba_kernels, moe_shared_expert_overlap, mtp_layers_block_type, mtp_hybrid_override_pattern]
keys:
  hidden_size: 4096
  num_attention_heads: 32
  intermediate_size: 21504
  vocab_size: 131072
  max_position_embeddings: 4096
  hidden_act: relu2
  num_key_value_heads: 8
  head_dim: 128
  mlp_bias: null
  layer_types: null
  hybrid_override_pattern: "ME*-"
  linear_num_value_heads: 128
  linear_num_key_heads: 8
  linear_key_head_dim: 128
  linear_value_head_dim: 64
  linear_conv_kernel_dim: 4
  use_bias: null
  use_conv_bias: true
  mamba_ssm_cache_dtype: null
  num_local_experts: 8
  num_experts_per_tok: 2
  moe_intermediate_size: 7688
  shared_expert_intermediate_size: 7688
  moe_latent_size: null
spellings:
  hidden_act: mlp_hidden_act
  layer_types: [layers_block_type, layer_types]
  linear_num_value_heads: mamba_num_heads
  linear_num_key_heads: [n_groups, mamba_n_groups]
  linear_key_head_dim: ssm_state_size
  linear_value_head_dim: mamba_head_dim
  linear_conv_kernel_dim: [conv_kernel, mamba_d_conv]
  use_conv_bias: [use_conv_bias, mamba_conv_bias]
  shared_expert_intermediate_size: moe_shared_expert_intermediate_size
modules:
  root: [backbone, model]
  table: embeddings
  query: mixer.q_proj
  key: mixer.k_proj
  value: mixer.v_proj
  output: mixer.o_proj
  up: mixer.up_proj
  down: mixer.down_proj
  moe: mixer
  router: mixer.gate
  shared_up: mixer.shared_experts.up_proj
  shared_down: mixer.shared_experts.down_proj
  latent_down: mixer.fc1_latent_proj
  latent_up: mixer.fc2_latent_proj
  linear_query: mixer.in_proj
  linear_gate: mixer.in_proj
  linear_beta: mixer.in_proj
  linear_output: mixer.out_proj
