# SGLang under a closed loop of clients.
source: ai-dynamo/aiconfigurator
software: sglang
usable_memory: {estimate: 0.88, range: [0.8, 0.95], source: its default}
