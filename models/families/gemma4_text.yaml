# The language model of Gemma 4: full layers have larger heads, and the last layers may share a KV cache.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp, moe]
features: [post_norms, qk_norm, windows, last_layer_full, mlp_beside_experts]
ignores: [use_bidirectional_attention]
keys:
  hidden_size: 2304
  num_hidden_layers: 30
  num_attention_heads: 8
  intermediate_size: 9216
  vocab_size: 262144
  max_position_embeddings: 131072
  hidden_act: gelu
  hidden_activation: null
  tie_word_embeddings: true
  num_key_value_heads: 4
  head_dim: 256
  attention_bias: null
  sliding_window: 512
  sliding_window_pattern: 6
  layer_types: null
  global_head_dim: 512
  num_global_key_value_heads: null
  attention_k_eq_v: null
  per_layer_config: null
  num_kv_shared_layers: null
  use_double_wide_mlp: null
  hidden_size_per_layer_input: 256
  vocab_size_per_layer_input: 262144
  enable_moe_block: null
  num_local_experts: null
  num_experts_per_tok: null
  moe_intermediate_size: null
spellings:
  num_experts_per_tok: top_k_experts
  moe_intermediate_size: [moe_intermediate_size, expert_intermediate_size]
modules:
  moe: ["", moe]
  router: router.proj
  shared_gate: mlp.gate_proj
  shared_up: mlp.up_proj
  shared_down: mlp.down_proj
  stacked_gate: gate_up_proj
  stacked_up: gate_up_proj
  stacked_down: down_proj
