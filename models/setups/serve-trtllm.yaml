# TensorRT-LLM under a closed loop of clients.
source: ai-dynamo/aiconfigurator
software: tensorrt-llm
usable_memory: {estimate: 0.92, range: [0.85, 0.95], source: it leaves a tenth of what the weights leave}
waves: {fitted: 8.07, range: [1, 50]}
experts_in_use: {fitted: 0.498, range: [0.2, 1]}
sent_together: {fitted: 4.22, range: [1, 32]}
