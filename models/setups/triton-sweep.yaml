# A sweep over the schedules of a Triton GEMM.
source: Lxdfs58/RL-Triton-Autotuning
software: triton
warm: {value: all, source: "inferred: its times fit calls that follow each other with no flush"}
throttle_onset: {fitted: 313 us, range: [20 us, 5000 us]}
