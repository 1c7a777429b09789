# Qwen3-Next: the gated delta rule and attention, with experts.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, gated_delta, mlp, moe]
features: [qk_norm, weighted_shared]
keys:
  hidden_size: 2048
  num_hidden_layers: 48
  num_attention_heads: 16
  intermediate_size: 5632
  vocab_size: 151936
  max_position_embeddings: 32768
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 2
  head_dim: 256
  attention_bias: null
  attn_output_gate: true
  partial_rotary_factor: 0.25
  layer_types: null
  full_attention_interval: 4
  linear_conv_kernel_dim: 4
  linear_key_head_dim: 128
  linear_value_head_dim: 128
  linear_num_key_heads: 16
  linear_num_value_heads: 32
  num_local_experts: 512
  num_experts_per_tok: 10
  moe_intermediate_size: 512
  shared_expert_intermediate_size: 512
  decoder_sparse_step: null
  mlp_only_layers: null
modules:
  linear_query: linear_attn.in_proj_qkvz
  linear_gate: linear_attn.in_proj_qkvz
  linear_beta: linear_attn.in_proj_ba
  linear_decay: linear_attn.in_proj_ba
