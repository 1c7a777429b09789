# GLM-4.7-Flash: DeepSeek-V3's layer.
source: the defaults of its configuration class in transformers 5.17
like: deepseek_v3
keys:
  hidden_size: 2048
  num_hidden_layers: 47
  num_attention_heads: 20
  intermediate_size: 10240
  vocab_size: 154880
  max_position_embeddings: 202752
  q_lora_rank: 768
  qk_nope_head_dim: 192
  v_head_dim: 256
  first_k_dense_replace: 1
  num_local_experts: 64
  num_experts_per_tok: 4
  moe_intermediate_size: 1536
  mlp_layer_types: null
