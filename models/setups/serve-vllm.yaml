# vLLM under a closed loop of clients.
source: "ai-dynamo/aiconfigurator, and ml-energy/leaderboard"
software: vllm
chunk_beyond_prompt: {value: 1500, source: "the rule by which aiconfigurator writes a server's configuration"}
