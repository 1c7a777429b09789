# OLMo 2: norms follow attention and the MLP, and those of queries and keys span all heads.
source: the defaults of its configuration class in transformers 5.17
like: llama
without: [mlp_bias]
features: [no_pre_norms, post_norms, joint_qk_norm]
keys:
  vocab_size: 50304
