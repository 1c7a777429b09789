# Mixtral: Mistral's attention, with experts.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp, moe]
features: [windows]
keys:
  hidden_size: 4096
  num_hidden_layers: 32
  num_attention_heads: 32
  intermediate_size: 14336
  vocab_size: 32000
  max_position_embeddings: 131072
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 8
  head_dim: null
  sliding_window: null
  num_local_experts: 8
  num_experts_per_tok: 2
modules:
  moe: block_sparse_moe
  router: block_sparse_moe.gate
  expert_gate: w1
  expert_up: w3
  expert_down: w2
