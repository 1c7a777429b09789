# Kimi Linear: Kimi's delta attention, and MLA without rotation in some layers.
source: the defaults of its configuration class in transformers 5.17
like: deepseek_v3
blocks: [kimi_delta]
features: [no_rope]
without: tie_word_embeddings
ignores: [tie_word_embeddings, mla_use_nope, moe_renormalize, moe_router_activation_func, num_expert_group, use_grouped_topk, qk_head_dim]
keys:
  hidden_size: 2304
  num_hidden_layers: 27
  num_attention_heads: 32
  intermediate_size: 9216
  vocab_size: 163840
  max_position_embeddings: 1048576
  q_lora_rank: null
  first_k_dense_replace: 1
  moe_intermediate_size: 1024
  layer_types: null
  mlp_layer_types: null
  kda_layers: null
  full_attn_layers: null
  linear_num_value_heads: 32
  linear_num_key_heads: 32
  linear_key_head_dim: 128
  linear_value_head_dim: 128
  linear_conv_kernel_dim: 4
spellings:
  max_position_embeddings: [model_max_length, max_position_embeddings]
  num_experts_per_tok: [num_experts_per_token, num_experts_per_tok]
  n_shared_experts: [num_shared_experts, n_shared_experts]
  kda_layers: linear_attn_config.kda_layers
  full_attn_layers: linear_attn_config.full_attn_layers
  linear_num_value_heads: [linear_attn_config.num_heads, linear_num_heads]
  linear_num_key_heads: [linear_attn_config.num_heads, linear_num_heads]
  linear_key_head_dim: [linear_attn_config.head_dim, linear_head_dim]
  linear_value_head_dim: [linear_attn_config.head_dim, linear_head_dim]
  linear_conv_kernel_dim: [linear_attn_config.short_conv_kernel_size, linear_conv_kernel_dim]
modules:
  moe: block_sparse_moe
  router: block_sparse_moe.gate
  expert_gate: w1
  expert_up: w3
  expert_down: w2
  shared_gate: block_sparse_moe.shared_experts.gate_proj
  shared_up: block_sparse_moe.shared_experts.up_proj
  shared_down: block_sparse_moe.shared_experts.down_proj
  linear_query: self_attn.q_proj
  linear_gate: self_attn.g_a_proj
  linear_beta: self_attn.b_proj
  linear_decay: self_attn.f_a_proj
  linear_output: self_attn.o_proj
