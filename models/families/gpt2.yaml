# GPT-2 and GPT-3: learned positions and LayerNorm.
source: the defaults of its configuration class in transformers 5.17
blocks: [attention, mlp]
features: [classic, biases, positions, dropout]
keys:
  hidden_size: 768
  num_hidden_layers: 12
  num_attention_heads: 12
  intermediate_size: null
  vocab_size: 50257
  max_position_embeddings: 1024
  hidden_act: gelu
  tie_word_embeddings: true
modules:
  root: transformer
  layers: h
  table: wte
  query: attn.c_attn
  key: attn.c_attn
  value: attn.c_attn
  output: attn.c_proj
  up: mlp.c_fc
  down: mlp.c_proj
