# The language model of a dense Qwen3-VL.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [qk_norm]
keys:
  hidden_size: 4096
  num_hidden_layers: 32
  num_attention_heads: 32
  intermediate_size: 22016
  vocab_size: 151936
  max_position_embeddings: 128000
  hidden_act: silu
  tie_word_embeddings: null
  num_key_value_heads: 32
  head_dim: 128
  attention_bias: null
