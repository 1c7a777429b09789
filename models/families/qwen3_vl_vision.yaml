# Qwen3-VL's vision tower: some of its inner layers feed the language model too.
source: the defaults of its configuration class in transformers 5.17
like: qwen3_5_vision
types: [qwen3_vl_moe_vision]
keys:
  deepstack_visual_indexes: null
