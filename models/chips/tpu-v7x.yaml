about: Google TPU7x
source: "Cloud TPU documentation, and tpu_info.py of JAX"
constants_from: tpu-v6e
process: {value: 3 nm, source: "an estimate: Google publishes none"}
clock: {estimate: 2200 MHz, range: [2000 MHz, 2300 MHz]}
cores: 2
core:
  style: systolic
  matrix:
    count: {estimate: 4, range: [2, 4], source: "two are documented, but the peak rate needs four"}
    rows: 256
    cols: 256
    dataflow: {value: ws, source: "Jouppi et al., ISCA 2017, and Norrie et al., IEEE Micro 41(2), 2021"}
    rate:
      bf16: 1
      fp8: 2
      fp32: {estimate: 0.167, range: [0.1, 0.34], source: six passes in bf16}
    swap_operands: {value: true, source: "an estimate: either operand can be the stationary one"}
    shadow_weights: {value: true, source: "an estimate: as on TPU v1"}
    overlapped_drain: {value: true, source: "an estimate: passes follow one another without a gap"}
    partial_loads: {value: true, source: "an estimate: inferred from timings of TPU v6e"}
  vector:
    source: tpu_info.py of JAX
    lanes: 128
    sublanes: 8
    alus: {estimate: 4, range: [2, 4], source: earlier TPUs have 2}
  issue:
    special: {estimate: 4, range: [2, 16]}
    shuffle: {estimate: 8, range: [4, 32]}
  latency:
    shuffle: {estimate: 64, range: [16, 150]}
  scratchpad:
    size: 64 MiB
    bytes_per_cycle: {estimate: 12288, range: [4096, 24576], source: as on TPU v5e}
  dma:
    granule: {value: 512 B, source: "as on TPU v4i: Jouppi et al., ISCA 2021"}
on_chip:
  kind: {value: common, source: "an estimate: as on TPU v4i, for designs that add one"}
dram: {type: hbm3e, size: 192 GiB, bandwidth: 7380 GB/s}
dram.stacks: {value: 8, source: "an estimate: as reported, four beside each of its two dies"}
links: {count: 6, bandwidth: 100 GB/s}
dies: 2
die_area: {estimate: 1400 mm2, range: [1000 mm2, 1700 mm2]}
tdp: {estimate: 1000 W, range: [700 W, 1100 W], source: "10 MW for 9216 chips, with overheads"}
rent: {value: 5.4 USD/h, range: [1.6 USD/h, 5.4 USD/h], source: "Google Cloud's list for three years; SemiAnalysis reports the low end for Anthropic, November 2025"}
rent_reserved: {value: true, source: likewise}
owner_volume: {estimate: 500000, range: [100000, 2000000], source: its maker publishes none}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: 4
  power: {estimate: 800 W, range: [400 W, 1700 W]}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.matrix.weight_rows_per_cycle: {estimate: 2, range: [1, 4], source: as on tpu-v6e}
core.dma.load_bytes_per_cycle: {estimate: 4096, range: [2048, 8192], source: as on tpu-v6e}
core.dma.store_bytes_per_cycle: {estimate: 2048, range: [1024, 4096], source: as on tpu-v6e}
on_chip.bytes_per_cycle_per_core: {estimate: 2048, range: [1024, 4096], source: as on tpu-v6e}
links.topology: {value: torus, source: Cloud TPU documentation}
links.domain: {value: 9216, source: Cloud TPU documentation}
core.emulated_fp64: {estimate: 25, range: [15, 50], source: XLA computes with pairs of fp32}
network.bandwidth: {value: 12.5 GB/s, source: "Cloud TPU documentation: its share of the host's ports"}
