# NVIDIA's aiconfigurator, with DeepEP: device time of its fastest kernel.
source: the collectors of ai-dynamo/aiconfigurator
software: deepep
launch: graph
