# SemiAnalysis's InferenceX, with TensorRT-LLM: a closed loop of clients.
source: the harness of InferenceX
software: tensorrt-llm
length_spread: {value: 0.111, source: "its lengths are uniform from 80% to 100% of the longest"}
