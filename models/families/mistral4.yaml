# Mistral Small 4: DeepSeek-V3's layer.
source: the defaults of its configuration class in transformers 5.17
like: deepseek_v3
keys:
  hidden_size: 4096
  num_hidden_layers: 36
  num_attention_heads: 32
  intermediate_size: 12288
  vocab_size: 131072
  max_position_embeddings: 1048576
  q_lora_rank: 1024
  kv_lora_rank: 256
  qk_nope_head_dim: 64
  first_k_dense_replace: 0
  num_local_experts: 128
  num_experts_per_tok: 4
