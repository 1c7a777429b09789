# DeepSeek-V4: compressed attention, hyper-connections, and experts in every layer.
source: the defaults of its configuration class in transformers 5.17
blocks: [compressed_attention, moe]
features: [shared_expert]
ignores: [num_key_value_heads, n_shared_experts, num_hash_layers, swiglu_limit, partial_rotary_factor]
keys:
  hidden_size: 4096
  num_hidden_layers: 43
  num_attention_heads: 64
  vocab_size: 129280
  max_position_embeddings: 1048576
  hidden_act: silu
  tie_word_embeddings: null
  head_dim: 512
  q_lora_rank: 1024
  qk_rope_head_dim: 64
  o_groups: 8
  o_lora_rank: 1024
  sliding_window: 128
  layer_types: null
  compress_ratios: null
  compress_rate_csa: 4
  compress_rate_hca: 128
  index_n_heads: 64
  index_head_dim: 128
  index_topk: 512
  hc_mult: 4
  hc_sinkhorn_iters: 20
  num_local_experts: 256
  num_experts_per_tok: 6
  moe_intermediate_size: 2048
  mlp_layer_types: null
  mlp_bias: null
  expert_dtype: null
spellings:
  compress_rate_csa: [compress_rate_csa, compress_rates.compressed_sparse_attention]
  compress_rate_hca: [compress_rate_hca, compress_rates.heavily_compressed_attention]
modules:
  root: [model, ""]
  query: [self_attn.q_b_proj, attn.wq_b]
  query_down: [self_attn.q_a_proj, attn.wq_a]
  kv_down: [self_attn.kv_proj, attn.wkv]
  output_down: [self_attn.o_a_proj, attn.wo_a]
  output: [self_attn.o_b_proj, attn.wo_b]
  index_query: [self_attn.compressor.indexer.q_b_proj, attn.indexer.wq_b]
  head: [lm_head, head]
  moe: [mlp, ffn]
  router: [mlp.gate, ffn.gate]
  expert_gate: [gate_proj, w1]
  expert_up: [up_proj, w3]
  expert_down: [down_proj, w2]
  shared_gate: [mlp.shared_experts.gate_proj, ffn.shared_experts.w1]
  shared_up: [mlp.shared_experts.up_proj, ffn.shared_experts.w3]
  shared_down: [mlp.shared_experts.down_proj, ffn.shared_experts.w2]
