# MiniMax-M2: GQA whose norms span all heads, and experts in every layer.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, moe]
features: [joint_qk_norm]
ignores: [rotary_dim, use_qk_norm, qk_norm_type, use_routing_bias, use_mtp, mtp_transformer_layers, num_mtp_modules]
keys:
  hidden_size: 3072
  num_hidden_layers: 62
  num_attention_heads: 48
  intermediate_size: 1536
  vocab_size: 200064
  max_position_embeddings: 196608
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 8
  head_dim: 128
  partial_rotary_factor: null
  num_local_experts: 256
  num_experts_per_tok: 8
  shared_expert_intermediate_size: null
  attn_type_list: null
spellings:
  shared_expert_intermediate_size: shared_intermediate_size
modules:
  moe: block_sparse_moe
  router: block_sparse_moe.gate
  expert_gate: w1
  expert_up: w3
  expert_down: w2
