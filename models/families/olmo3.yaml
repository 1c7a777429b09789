# OLMo 3: OLMo 2 with a sliding window in three layers of four.
source: the defaults of its configuration class in transformers 5.17
like: olmo2
features: [windows]
keys:
  sliding_window: 4096
  sliding_window_pattern: 4
  layer_types: null
