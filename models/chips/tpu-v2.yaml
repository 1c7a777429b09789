about: Google TPU v2
source: "Jouppi et al., ISCA 2021"
constants_from: tpu-v4i
process: 16 nm
clock: 700 MHz
cores: 2
core:
  style: systolic
  matrix:
    count: 1
    rows: 128
    cols: 128
    dataflow: {value: ws, source: "Jouppi et al., ISCA 2017, and Norrie et al., IEEE Micro 41(2), 2021"}
    rate:
      bf16: 1
      fp32: {estimate: 0.167, range: [0.1, 0.34], source: six passes in bf16}
    swap_operands: {value: true, source: "an estimate: either operand can be the stationary one"}
    shadow_weights: {value: true, source: "an estimate: as on TPU v1"}
    overlapped_drain: {value: true, source: "an estimate: passes follow one another without a gap"}
  vector:
    source: tpu_info.py of JAX
    lanes: 128
    sublanes: 8
    alus: {value: 2, source: "Norrie et al., IEEE Micro 41(2), 2021"}
  issue:
    special: {estimate: 4, range: [2, 16]}
    shuffle: {estimate: 8, range: [4, 32]}
  latency:
    shuffle: {estimate: 64, range: [16, 150]}
  scratchpad:
    size: 16 MiB
    bytes_per_cycle: {estimate: 8192, range: [4096, 12288], source: two registers a cycle}
  dma:
    granule: {value: 512 B, source: "as on TPU v4i: Jouppi et al., ISCA 2021"}
on_chip:
  kind: {value: common, source: "an estimate: as on TPU v4i, for designs that add one"}
dram: {type: hbm, size: 16 GiB, bandwidth: 700 GB/s}
links: {count: 4, bandwidth: 62 GB/s}
die_area: {value: 611 mm2, range: [519 mm2, 611 mm2], source: "the upper bound in Jouppi et al., CACM 63(7), 2020"}
tdp: 280 W
rent: {value: 0.675 USD/h, range: [0.2 USD/h, 0.675 USD/h], source: "Google Cloud's list for three years, recalled; the low end is the discount on tpu-v7x"}
rent_reserved: {value: true, source: likewise}
owner_volume: {estimate: 500000, range: [100000, 2000000], source: its maker publishes none}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: 4
  power: {value: 720 W, source: "derived from Jouppi et al., ISCA 2021: a system TDP of 460 W for each chip"}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.matrix.weight_rows_per_cycle: {estimate: 1, range: [0.5, 2], source: as on tpu-v4i}
core.dma.load_bytes_per_cycle: {estimate: 1905, range: [952.5, 3810], source: as on tpu-v4i}
core.dma.store_bytes_per_cycle: {estimate: 952, range: [476, 1904], source: as on tpu-v4i}
on_chip.bytes_per_cycle_per_core: {estimate: 1905, range: [952.5, 3810], source: as on tpu-v4i}
links.topology: {value: torus, source: Cloud TPU documentation}
links.domain: {value: 256, source: Cloud TPU documentation}
links.wrap: {estimate: 16, range: [4, 32], source: only a whole side of its pod closes}
core.emulated_fp64: {estimate: 25, range: [15, 50], source: XLA computes with pairs of fp32}
network.bandwidth: {estimate: 12.5 GB/s, range: [6.25 GB/s, 25 GB/s], source: its usual server}
