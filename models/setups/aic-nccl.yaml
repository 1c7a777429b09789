# NVIDIA's aiconfigurator, with nccl-tests: queued calls, out of place.
source: the collectors of ai-dynamo/aiconfigurator
software: nccl
launch: queued
