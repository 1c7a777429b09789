# The benchmarks of SGLang on TPU: a closed loop of clients.
source: sgl-project/sglang-jax
software: sglang
waves: {value: 3, source: its benchmark sends three requests for each client}
