# The language model of Qwen3.5 with experts.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, gated_delta, mlp, moe]
features: [qk_norm, weighted_shared]
keys:
  hidden_size: 2048
  num_hidden_layers: 40
  num_attention_heads: 16
  intermediate_size: null
  vocab_size: 248320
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
  num_local_experts: 256
  num_experts_per_tok: 8
  moe_intermediate_size: 512
  shared_expert_intermediate_size: 512
