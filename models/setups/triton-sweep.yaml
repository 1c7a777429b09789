# A sweep over the schedules of a Triton GEMM.
software: triton
overhead: {estimate: 3 us, range: [0 us, 8 us], source: "events around one launch"}
warm: {value: none, source: "an estimate: Triton's timer flushes the cache"}
