# Llama 4, with its vision tower.
source: the defaults of its configuration class in transformers 5.17
text: llama4_text
tower: llama4_vision_model
projector: [projector_input_dim, projector_output_dim, text]
keys:
  max_tiles: 16
