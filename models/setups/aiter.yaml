# AMD's AITER: its tuner's fastest kernel, as device time.
source: ROCm/aiter
software: atom
launch: graph
quantised_inputs: true
matmuls_only: true
throttle_onset: {fitted: 20 us, range: [20 us, 5000 us]}
