# The language model of Qwen2-VL and Qwen2.5-VL.
source: the defaults of its configuration class in transformers 5.17
types: [qwen2_5_vl_text]
blocks: [attention, mlp]
features: [qkv_bias, switched_windows]
keys:
  hidden_size: 8192
  num_hidden_layers: 80
  num_attention_heads: 64
  intermediate_size: 29568
  vocab_size: 152064
  max_position_embeddings: 32768
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 8
  use_sliding_window: null
  sliding_window: 4096
  max_window_layers: 80
  layer_types: null
