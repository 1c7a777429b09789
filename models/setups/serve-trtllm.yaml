# TensorRT-LLM under a closed loop of clients.
source: ai-dynamo/aiconfigurator
software: tensorrt-llm
usable_memory: {estimate: 0.92, range: [0.85, 0.95], source: it leaves a tenth of what the weights leave}
waves: {fitted: 18.1, range: [1, 50]}
experts_in_use: {fitted: 0.42, range: [0.2, 1]}
sent_together: {fitted: 3.19, range: [1, 32]}
