about: AWS Trainium2
source: AWS Neuron documentation
process: {value: 5 nm, source: "an estimate: as reported"}
clock: 2400 MHz
cores: 8
core:
  style: systolic
  matrix:
    count: 1
    rows: 128
    cols: 128
    dataflow: {value: ws, source: "an estimate: one operand is loaded, and the other streams"}
    rate: {bf16: 1, fp16: 1, fp8: 2, fp32: 0.25}
    swap_operands: {value: true, source: "an estimate: either operand can be the stationary one"}
    shadow_weights: {value: true, source: "an estimate: as on TPU v1"}
    overlapped_drain: {value: true, source: "an estimate: passes follow one another without a gap"}
  vector:
    lanes: 128
    sublanes: {estimate: 1, range: [1, 4]}
    alus: {estimate: 2, range: [1, 3], source: its vector and scalar engines run at half the clock}
  issue:
    special: {estimate: 4, range: [2, 16]}
    shuffle: {estimate: 8, range: [4, 32]}
  latency:
    shuffle: {estimate: 64, range: [16, 150]}
  scratchpad:
    size: 30 MiB
    bytes_per_cycle: {estimate: 2048, range: [1024, 4096]}
  dma:
    load_bytes_per_cycle: {estimate: 256, range: [190, 512], source: 16 engines for each core}
    store_bytes_per_cycle: {estimate: 256, range: [190, 512]}
    granule: {estimate: 512 B, range: [64 B, 2048 B]}
on_chip:
  kind: {value: common, source: "an estimate: as on TPU v4i, for designs that add one"}
dram:
  type: {value: hbm3, source: "an estimate: as reported"}
  size: 96 GiB
  bandwidth: 2900 GB/s
links:
  count: 4
  bandwidth: {estimate: 128 GB/s, range: [100 GB/s, 160 GB/s]}
dies: {estimate: 2, range: [1, 2]}
die_area: {estimate: 1400 mm2, range: [900 mm2, 1600 mm2]}
tdp: {estimate: 500 W, range: [400 W, 600 W]}
rent: {value: 2.235 USD/h, range: [0.66 USD/h, 2.235 USD/h], source: "an AWS Capacity Block, August 2026; the low end is the discount on tpu-v7x"}
rent_reserved: {value: true, source: a block is paid for whole}
owner_volume: {estimate: 500000, range: [100000, 2000000], source: its maker publishes none}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 16, range: [8, 16]}
  power: {estimate: 3000 W, range: [1500 W, 5000 W]}
  price: {estimate: 25000 USD, range: [15000 USD, 40000 USD]}
core.matrix.weight_rows_per_cycle: {estimate: 1, range: [0.5, 2], source: as on tpu-v4i}
on_chip.bytes_per_cycle_per_core: {estimate: 2048, range: [1024, 4096], source: as on tpu-v5e}
links.topology: {value: torus, source: "an estimate: its usual server"}
links.domain: {value: 16, source: "an estimate: its usual server"}
network.bandwidth: {estimate: 25 GB/s, range: [12.5 GB/s, 50 GB/s], source: its usual server}
