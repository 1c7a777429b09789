# Qwen3-VL with experts, with its vision tower.
source: the defaults of its configuration class in transformers 5.17
text: qwen3_vl_moe_text
tower: qwen3_vl_vision
projector: [merged, text]
keys:
  tie_word_embeddings: null
