# SGLang under a closed loop of clients.
source: ai-dynamo/aiconfigurator
software: sglang
