# Kimi K2.5, with its vision tower.
source: the defaults of its configuration class in transformers 5.17
text: deepseek_v3
tower: kimi_k25_vision
projector: [merged, text]
keys:
  tie_word_embeddings: true
