about: Google TPU v1
source: "Jouppi et al., ISCA 2017"
constants_from: tpu-v4i
process: 28 nm
clock: 700 MHz
cores: 1
core:
  style: systolic
  matrix:
    count: 1
    rows: 256
    cols: 256
    dataflow: ws
    rate: {int8: 1, int16: 0.25}
    swap_operands: {value: false, source: "Jouppi et al., ISCA 2017: only the weight queue loads the array"}
    whole_tiles: {value: true, source: "Jouppi et al., ISCA 2017: 600 x 600 weights take 9 tiles of 64 KiB"}
    shadow_weights: true
    overlapped_drain: {value: true, source: "an estimate: passes follow one another without a gap"}
  vector:
    lanes: 256
    sublanes: 1
    alus: {estimate: 1, range: [1, 4]}
  issue:
    special: {estimate: 4, range: [2, 16]}
    shuffle: {estimate: 8, range: [4, 32]}
  latency:
    shuffle: {estimate: 64, range: [16, 150]}
  scratchpad:
    size: 28 MiB
    bytes_per_cycle: {value: 2560, source: "derived from that paper: 256 bytes of each operand, and 256 sums read and written"}
  dma: {load_bytes_per_cycle: 256, store_bytes_per_cycle: 256, granule: 256 B}
on_chip:
  kind: {value: common, source: "an estimate: as on TPU v4i, for designs that add one"}
dram: {type: ddr3, size: 8 GiB, bandwidth: 34 GB/s}
die_area: {value: 331 mm2, range: [281 mm2, 331 mm2], source: "the upper bound in Jouppi et al., CACM 63(7), 2020"}
tdp: 75 W
volume: {estimate: 500000, range: [100000, 2000000], source: its maker publishes none}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: 4
  power: {value: 580 W, source: "derived from Jouppi et al., ISCA 2021: a system TDP of 220 W for each chip"}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.matrix.weight_rows_per_cycle: {estimate: 1, range: [0.5, 2], source: as on tpu-v4i}
on_chip.bytes_per_cycle_per_core: {estimate: 1905, range: [952.5, 3810], source: as on tpu-v4i}
network.bandwidth: {estimate: 12.5 GB/s, range: [6.25 GB/s, 25 GB/s], source: its usual server}
