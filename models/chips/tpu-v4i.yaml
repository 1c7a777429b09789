about: Google TPU v4i
source: "Jouppi et al., Ten Lessons From Three Generations Shaped Google's TPUv4i, ISCA 2021"
constants_from: tpu-v4
process: 7 nm
clock: 1050 MHz
cores: 1
core:
  style: systolic
  matrix:
    count: 4
    rows: 128
    cols: 128
    dataflow: {value: ws, source: "Norrie et al., IEEE Micro 41(2), 2021"}
    rate:
      bf16: 1
      int8: 1
      fp32: {estimate: 0.167, range: [0.1, 0.34], source: six passes in bf16}
    swap_operands: {value: true, source: "Norrie et al., IEEE Micro 41(2), 2021: the stationary operand may be transposed"}
    shadow_weights: {value: true, source: "as on TPU v1: Jouppi et al., ISCA 2017"}
    overlapped_drain: {value: true, source: "Jouppi et al., CACM 63(7), 2020: queues decouple the arrays"}
    partial_loads: {value: true, source: "an estimate: inferred from timings of TPU v6e"}
    weight_rows_per_cycle: {estimate: 1, range: [0.5, 2]}
  vector: {lanes: 128, sublanes: 8, alus: 2, source: "Norrie et al., IEEE Micro 41(2), 2021"}
  scratchpad:
    size: 16 MiB
    bytes_per_cycle: {estimate: 8192, range: [4096, 12288], source: two registers a cycle}
  dma:
    load_bytes_per_cycle: {value: 1905, source: "derived from the ISCA 2021 paper: common memory reads at 2000 GB/s"}
    store_bytes_per_cycle: {value: 952, source: "derived from the ISCA 2021 paper: common memory writes at 1000 GB/s"}
    granule: 512 B
  issue:
    fp32: {value: 1, source: "Jouppi et al., CACM 63(7), 2020"}
    fp16: {estimate: 1, range: [0.5, 2], source: 16-bit elements take whole lanes}
    int_add: {estimate: 1, range: [1, 2]}
    int_mul: {estimate: 4, range: [2, 8]}
    special: {estimate: 4, range: [2, 16], source: one unit beside the ALUs}
    convert: {estimate: 1, range: [0.5, 4]}
    shuffle: {estimate: 8, range: [4, 32], source: the transpose and reduction unit}
  latency:
    fp32: {estimate: 2, range: [1, 4]}
    fp16: {estimate: 2, range: [1, 4]}
    int_add: {estimate: 1, range: [1, 2]}
    int_mul: {estimate: 4, range: [2, 8]}
    special: {estimate: 10, range: [5, 20]}
    convert: {estimate: 2, range: [1, 4]}
    shuffle: {estimate: 64, range: [16, 150]}
on_chip:
  kind: common
  size: 128 MiB
  bytes_per_cycle_per_core: {value: 1905, source: "derived from the ISCA 2021 paper: 2000 GB/s"}
dram:
  type: hbm2
  size: 8 GiB
  bandwidth: 614 GB/s
links: {count: 2, bandwidth: 50 GB/s}
die_area: {value: 400 mm2, range: [340 mm2, 400 mm2], source: "the ISCA 2021 paper's upper bound"}
tdp: 175 W
volume: {estimate: 500000, range: [100000, 2000000], source: Google publishes none}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: 8
  power: {value: 800 W, source: "derived from the ISCA 2021 paper: a system TDP of 275 W for each chip"}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
links.topology: {value: ring, source: Cloud TPU documentation}
links.domain: {value: 4, source: Cloud TPU documentation}
core.emulated_fp64: {estimate: 25, range: [15, 50], source: XLA computes with pairs of fp32}
network.bandwidth: {estimate: 12.5 GB/s, range: [6.25 GB/s, 25 GB/s], source: its usual server}
