# NVIDIA's aiconfigurator, with TensorRT-LLM: replays of a CUDA graph.
source: the collectors of ai-dynamo/aiconfigurator
software: tensorrt-llm-dynamic
launch: graph
warm: all
weight_copies: 5
copies_stop_at_cache: true
throttle_onset: {fitted: 379 us, range: [20 us, 5000 us]}
