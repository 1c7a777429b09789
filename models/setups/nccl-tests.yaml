# NVIDIA's nccl-tests: queued calls.
source: yangwhale/gpu-tpu-pedia
software: nccl
launch: queued
