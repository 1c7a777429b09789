# NVIDIA's aiconfigurator, with TensorRT-LLM: replays of a CUDA graph.
overhead: {estimate: 0 us, range: [0 us, 2 us], source: "a graph hides the host"}
warm: {value: all, source: "the collectors of ai-dynamo/aiconfigurator"}
weight_copies: {value: 5, range: [1, 5], source: "the collectors of ai-dynamo/aiconfigurator"}
