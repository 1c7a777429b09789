# Qwen2.5-VL, with its vision tower.
source: the defaults of its configuration class in transformers 5.17
text: qwen2_vl_text
tower: qwen2_5_vl_vision
projector: [merged, text]
