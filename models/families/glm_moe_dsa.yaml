# GLM-5: DeepSeek-V3.2's layer. A layer may take an earlier one's picks, and then has no indexer.
source: the defaults of its configuration class in transformers 5.17
like: deepseek_v32
ignores: [index_share_for_mtp_iteration, indexer_rope_interleave]
keys:
  hidden_size: 6144
  num_hidden_layers: 78
  num_attention_heads: 64
  intermediate_size: 12288
  vocab_size: 154880
  max_position_embeddings: 202752
  q_lora_rank: 2048
  qk_nope_head_dim: 192
  v_head_dim: 256
  index_n_heads: 32
  indexer_types: null
  index_topk_pattern: null
  index_topk_freq: null
  index_skip_topk_offset: null
