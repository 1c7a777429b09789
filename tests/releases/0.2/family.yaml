like: qwen3_moe
features: [shared_expert]
keys:
  shared_expert_intermediate_size: 256
spellings:
  num_experts_per_tok: moe_top_k
ignores: [use_fancy_kernels]
