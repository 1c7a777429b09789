# LLaVA: a vision tower before any language model, by default CLIP and Llama.
source: the defaults of its configuration class in transformers 5.17
text: llama
tower: clip_vision_model
projector: [text, text]
