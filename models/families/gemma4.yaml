# Gemma 4, with its vision tower.
source: the defaults of its configuration class in transformers 5.17
features: [pools]
text: gemma4_text
tower: gemma4_vision
projector: [text]
keys:
  tie_word_embeddings: true
  vision_soft_tokens_per_image: 280
