# Llama 1 to 3, and Granite: a dense decoder. Other families take the names of its modules as their default.
source: the defaults of its configuration class in transformers 5.17
types: [granite]
blocks: [attention, mlp]
keys:
  hidden_size: 4096
  num_hidden_layers: 32
  num_attention_heads: 32
  intermediate_size: 11008
  vocab_size: 32000
  max_position_embeddings: 2048
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: null
  head_dim: null
  attention_bias: null
  mlp_bias: null
modules:
  root: model
  layers: layers
  table: embed_tokens
  head: lm_head
  query: [self_attn.q_proj, self_attn.q_b_proj]
  key: self_attn.k_proj
  value: self_attn.v_proj
  output: self_attn.o_proj
  gate: mlp.gate_proj
  up: mlp.up_proj
  down: mlp.down_proj
  moe: mlp
  router: mlp.gate
  expert_gate: gate_proj
  expert_up: up_proj
  expert_down: down_proj
  shared_gate: mlp.shared_expert.gate_proj
  shared_up: mlp.shared_expert.up_proj
  shared_down: mlp.shared_expert.down_proj
  linear_query: linear_attn.in_proj_qkv
  linear_gate: linear_attn.in_proj_z
  linear_beta: linear_attn.in_proj_b
  linear_decay: linear_attn.in_proj_a
  linear_output: linear_attn.out_proj
  index_query: self_attn.indexer.wq_b
  index_key: self_attn.indexer.wk
  output_down: self_attn.o_a_proj
  latent_down: mlp.fc1_latent_proj
  latent_up: mlp.fc2_latent_proj
  input_gate: per_layer_input_gate
  input_up: per_layer_projection
  query_down: self_attn.q_a_proj
  kv_down: self_attn.kv_a_proj_with_mqa
  kv_up: self_attn.kv_b_proj
  cross_query: cross_attn.q_proj
  cross_key: cross_attn.k_proj
  cross_value: cross_attn.v_proj
  cross_output: cross_attn.o_proj
