# TensorRT-LLM under a closed loop of clients.
source: ai-dynamo/aiconfigurator
software: tensorrt-llm
usable_memory: {estimate: 0.92, range: [0.85, 0.95], source: it leaves a tenth of what the weights leave}
waves: {fitted: 20.8, range: [1, 50]}
experts_in_use: {fitted: 0.404, range: [0.2, 1]}
sent_together: {fitted: 5.74, range: [1, 32]}
fp8_weights: {value: fp8_block, source: "inferred: its fp8 rows are of Qwen3, whose fp8 checkpoints are published in blocks"}
