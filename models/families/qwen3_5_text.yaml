# The language model of a dense Qwen3.5: the gated delta rule, with attention in some layers.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, gated_delta, mlp]
features: [qk_norm]
keys:
  hidden_size: 4096
  num_hidden_layers: 32
  num_attention_heads: 16
  intermediate_size: 12288
  vocab_size: 248320
  max_position_embeddings: 32768
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 4
  head_dim: 256
  attention_bias: null
  attn_output_gate: true
  partial_rotary_factor: 0.25
  layer_types: null
  full_attention_interval: 4
  linear_conv_kernel_dim: 4
  linear_key_head_dim: 128
  linear_value_head_dim: 128
  linear_num_key_heads: 16
  linear_num_value_heads: 32
