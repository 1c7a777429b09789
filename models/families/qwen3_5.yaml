# Qwen3.5, with its vision tower.
source: the defaults of its configuration class in transformers 5.17
text: qwen3_5_text
tower: qwen3_5_vision
projector: [merged, text]
