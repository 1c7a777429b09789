about: "The default Gemmini array, as a chip of its own"
source: Configs.scala of ucb-bar/gemmini
process: {value: 28 nm, source: "an estimate: the nearest node to its 22 nm"}
clock: {estimate: 1 GHz, range: [0.5 GHz, 1.5 GHz]}
cores: 1
core:
  style: systolic
  matrix:
    count: 1
    rows: 16
    cols: 16
    dataflow: ws
    rate: {int8: 1}
    shadow_weights: {value: true, source: "an estimate: as on TPU v1"}
    overlapped_drain: {value: true, source: "an estimate: passes follow one another without a gap"}
  vector:
    lanes: 16
    sublanes: 1
    alus: {estimate: 1, range: [1, 2]}
  issue:
    special: {estimate: 4, range: [2, 16]}
    shuffle: {estimate: 8, range: [4, 32]}
  latency:
    shuffle: {estimate: 64, range: [16, 150]}
  scratchpad:
    size: {value: 320 KiB, source: "Configs.scala of ucb-bar/gemmini: 256 KiB, and 64 KiB of sums"}
    bytes_per_cycle: {estimate: 160, range: [64, 256]}
  dma: {load_bytes_per_cycle: 16, store_bytes_per_cycle: 16, granule: 64 B}
on_chip:
  kind: {value: common, source: "an estimate: as on TPU v4i, for designs that add one"}
dram:
  type: {value: ddr4, source: "an estimate: it uses its host's memory"}
  size: {estimate: 8 GiB, range: [1 GiB, 64 GiB]}
  bandwidth: {estimate: 16 GB/s, range: [8 GB/s, 25.6 GB/s], source: its 128-bit path}
volume: {estimate: 500000, range: [1000, 2000000], source: it is a research design}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 1, range: [1, 8]}
  power: {estimate: 10 W, range: [1 W, 100 W]}
  price: {estimate: 100 USD, range: [20 USD, 1000 USD]}
core.matrix.weight_rows_per_cycle: {estimate: 1, range: [0.5, 2], source: as on tpu-v4i}
on_chip.bytes_per_cycle_per_core: {estimate: 1905, range: [952.5, 3810], source: as on tpu-v4i}
network.bandwidth: {estimate: 1 GB/s, range: [0.5 GB/s, 2 GB/s], source: its usual server}
