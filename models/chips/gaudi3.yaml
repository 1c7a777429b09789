about: "Intel Gaudi 3, as eight cores of one matrix engine each"
source: "Bekman, Machine Learning Engineering, 2026"
process: {value: 5 nm, source: "an estimate: as reported"}
clock: 1600 MHz
cores: 8
core:
  style: systolic
  matrix:
    count: 1
    rows: 256
    cols: 256
    dataflow: {value: os, source: "an estimate: sums stay in the engine"}
    rate:
      bf16: 1
      fp8: 1
      fp16: {estimate: 0.25, range: [0.25, 1]}
      fp32: {estimate: 0.125, range: [0.1, 0.25]}
    swap_operands: {value: true, source: "an estimate: either operand can be the stationary one"}
    shadow_weights: {value: true, source: "an estimate: as on TPU v1"}
    overlapped_drain: {value: true, source: "an estimate: passes follow one another without a gap"}
  vector:
    lanes: {estimate: 64, range: [64, 128]}
    sublanes: {estimate: 8, range: [4, 8], source: 64 vector cores in all}
    alus: {estimate: 1, range: [1, 2]}
  issue:
    special: {estimate: 4, range: [2, 16]}
    shuffle: {estimate: 8, range: [4, 32]}
  latency:
    shuffle: {estimate: 64, range: [16, 150]}
  scratchpad:
    size: {estimate: 4 MiB, range: [1 MiB, 8 MiB], source: buffers beside each engine}
    bytes_per_cycle: {estimate: 4096, range: [1024, 8192]}
  dma:
    load_bytes_per_cycle: {estimate: 1024, range: [512, 2048]}
    store_bytes_per_cycle: {estimate: 512, range: [256, 1024]}
    granule: {estimate: 128 B, range: [64 B, 256 B]}
on_chip: {kind: cache, size: 96 MiB}
dram: {type: hbm2e, size: 128 GiB, bandwidth: {value: 3686 GB/s, source: "eight stacks at 3.6 Gb/s a pin, which Intel rounds to 3.7 TB/s"}}
links:
  count: {value: 21, source: "Intel's whitepaper: three to each of seven peers"}
  bandwidth: {estimate: 25 GB/s, range: [20 GB/s, 25 GB/s]}
dies: {estimate: 2, range: [1, 2]}
die_area: {estimate: 1600 mm2, range: [1300 mm2, 1700 mm2]}
tdp: 900 W
price: {estimate: 15600 USD, range: [12000 USD, 16000 USD], source: "a board of eight was 125,000 USD"}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 4000 W, range: [2500 W, 6500 W]}
  price: {estimate: 32000 USD, range: [25000 USD, 40000 USD]}
core.matrix.weight_rows_per_cycle: {estimate: 1, range: [0.5, 2], source: as on tpu-v5e}
on_chip.bytes_per_cycle_per_core: {estimate: 2048, range: [1024, 4096], source: as on tpu-v5e}
links.topology: {value: mesh, source: "an estimate: its usual server"}
links.domain: {value: 8, source: "an estimate: its usual server"}
network.bandwidth: {value: 75 GB/s, source: "Intel's whitepaper: the other three of its 24 ports"}
