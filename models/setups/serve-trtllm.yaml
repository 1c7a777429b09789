# TensorRT-LLM under a closed loop of clients.
source: ai-dynamo/aiconfigurator
software: tensorrt-llm
fp8_weights: {value: fp8_block, source: "inferred: its fp8 rows are of Qwen3, whose fp8 checkpoints are published in blocks"}
chunk_beyond_prompt: {value: 1500, source: "the rule by which aiconfigurator writes a server's configuration"}
