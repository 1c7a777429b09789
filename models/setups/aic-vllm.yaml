# NVIDIA's aiconfigurator, with vLLM: replays of a CUDA graph.
source: the collectors of ai-dynamo/aiconfigurator
software: vllm-strided
launch: graph
warm: all
weight_copies: 6
throttle_onset: {fitted: 2.7 ms, range: [20 us, 5000 us]}
