# The language model of Qwen3-VL with experts.
source: the defaults of its configuration class in transformers 5.17
like: qwen3_moe
without: [switched_windows, use_sliding_window, sliding_window]
keys:
  num_attention_heads: 16
  intermediate_size: 5632
  max_position_embeddings: 128000
  tie_word_embeddings: true
  num_key_value_heads: 16
  num_local_experts: 60
  num_experts_per_tok: 4
  moe_intermediate_size: 1408
modules:
  stacked_gate: gate_up_proj
  stacked_up: gate_up_proj
  stacked_down: down_proj
