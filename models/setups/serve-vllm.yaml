# vLLM under a closed loop of clients.
source: "ai-dynamo/aiconfigurator, and ml-energy/leaderboard"
software: vllm
usable_memory: {estimate: 0.9, range: [0.85, 0.95], source: its default}
sent_together: {fitted: 2.7, range: [1, 32]}
