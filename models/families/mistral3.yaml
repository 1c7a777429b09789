# Mistral Small 3 and Ministral 3: Pixtral's tower before a language model.
source: the defaults of its configuration class in transformers 5.17
text: mistral
tower: pixtral
projector: [tower, text, text]
keys:
  tie_word_embeddings: true
  spatial_merge_size: 2
