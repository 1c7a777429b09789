# NVIDIA's aiconfigurator, with vLLM: replays of a CUDA graph.
overhead: {estimate: 0 us, range: [0 us, 2 us], source: "a graph hides the host"}
warm: {value: all, source: "the collectors of ai-dynamo/aiconfigurator"}
weight_copies: {value: 6, source: "the collectors of ai-dynamo/aiconfigurator"}
