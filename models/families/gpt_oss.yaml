# gpt-oss: attention sinks, short windows, and experts with biases.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp, moe]
features: [expert_biases, sinks, windows]
keys:
  hidden_size: 2880
  num_hidden_layers: 36
  num_attention_heads: 64
  intermediate_size: 2880
  vocab_size: 201088
  max_position_embeddings: 131072
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 8
  head_dim: 64
  attention_bias: true
  sliding_window: 128
  sliding_window_pattern: 2
  layer_types: null
  num_local_experts: 128
  num_experts_per_tok: 4
modules:
  router: mlp.router
  stacked_gate: gate_up_proj
  stacked_up: gate_up_proj
  stacked_down: down_proj
