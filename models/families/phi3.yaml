# Phi-3 and Phi-4: a dense decoder with fused matrices.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [windows]
keys:
  hidden_size: 3072
  num_hidden_layers: 32
  num_attention_heads: 32
  intermediate_size: 8192
  vocab_size: 32064
  max_position_embeddings: 4096
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: null
  head_dim: null
  sliding_window: null
  partial_rotary_factor: null
modules:
  query: self_attn.qkv_proj
  key: self_attn.qkv_proj
  value: self_attn.qkv_proj
  gate: mlp.gate_up_proj
  up: mlp.gate_up_proj
