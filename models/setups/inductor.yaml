# PyTorch Inductor's autotuner, on its Triton GEMM template.
source: AlnisM/autoheuristic-datasets
software: triton
overhead: {fitted: 3.3 us, range: [0.3 us, 8 us], source: events around one launch}
warm: {value: none, source: "an estimate: Triton's timer flushes the cache"}
throttle_onset: {fitted: 150 us, range: [20 us, 5000 us]}
