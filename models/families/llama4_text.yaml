# The language model of Llama 4: chunked attention, and experts beside a shared one.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp, moe]
features: [shared_expert, inner_tying]
keys:
  hidden_size: 5120
  num_hidden_layers: 48
  num_attention_heads: 40
  intermediate_size: 8192
  vocab_size: 202048
  max_position_embeddings: 131072
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 8
  head_dim: 128
  attention_bias: null
  intermediate_size_mlp: 16384
  num_local_experts: 16
  num_experts_per_tok: 1
  moe_layers: null
  decoder_sparse_step: null
  attention_chunk_size: 8192
  no_rope_layers: null
  no_rope_layer_interval: 4
  layer_types: null
modules:
  gate: feed_forward.gate_proj
  up: feed_forward.up_proj
  down: feed_forward.down_proj
  moe: feed_forward
  router: feed_forward.router
  shared_gate: feed_forward.shared_expert.gate_proj
  shared_up: feed_forward.shared_expert.up_proj
  shared_down: feed_forward.shared_expert.down_proj
  stacked_gate: gate_up_proj
  stacked_up: gate_up_proj
  stacked_down: down_proj
