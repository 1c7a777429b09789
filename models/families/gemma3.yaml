# Gemma 3, with its vision tower.
source: the defaults of its configuration class in transformers 5.17
features: [pools]
text: gemma3_text
tower: siglip_vision_model
projector: [text]
keys:
  mm_tokens_per_image: 256
