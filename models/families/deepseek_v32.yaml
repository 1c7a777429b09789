# DeepSeek-V3.2: V3 with sparse attention, and an indexer in every layer.
source: the defaults of its configuration class in transformers 5.17
like: deepseek_v3
ignores: [qk_head_dim]
keys:
  max_position_embeddings: 163840
  index_n_heads: 64
  index_head_dim: 128
  index_topk: 2048
  layer_types: null
  mlp_layer_types: null
