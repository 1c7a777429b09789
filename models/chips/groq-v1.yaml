about: "Groq's first LPU: 220 MiB of SRAM, and no DRAM"
source: "Abts et al., ISCA 2020 and 2022"
process: {value: 16 nm, source: "an estimate: the nearest node to its 14 nm"}
clock: 900 MHz
launch: {estimate: 0.02 us, range: [0.005 us, 0.2 us], source: one compiled program runs the whole pass}
cores: 1
core:
  style: systolic
  matrix:
    count: 4
    rows: 320
    cols: 320
    dataflow: ws
    rate: {int8: 1, fp16: 0.25}
    weight_rows_per_cycle: {value: 8, source: "Abts et al., ISCA 2020: all four arrays load in under 40 cycles"}
    shadow_weights: true
    overlapped_drain: true
  vector: {lanes: 320, sublanes: 1, alus: 16}
  scratchpad:
    size: {estimate: 4 MiB, range: [1 MiB, 8 MiB], source: the part of its SRAM that holds tiles and results}
    bytes_per_cycle: {value: 20480, source: "Abts et al., ISCA 2020: 32 streams of 320 bytes each way"}
  dma:
    load_bytes_per_cycle: {value: 10240, source: "Abts et al., ISCA 2020: the streams of one direction"}
    store_bytes_per_cycle: {estimate: 2560, range: [1280, 10240]}
    granule: 320 B
on_chip:
  size: {value: 216 MiB, source: "Abts et al., ISCA 2020: 220 MiB, less the scratchpad"}
  bytes_per_cycle_per_core: {value: 20480, source: "what the streams carry; the banks together have 80 TB/s"}
  latency_cycles: {estimate: 50, range: [20, 100], source: a stream crosses one of 88 slices in a cycle}
dram.size: 0 B
links:
  count: {value: 11, source: "Abts et al., ISCA 2022: seven within a node of eight, and four beyond"}
  bandwidth: 12.5 GB/s
  efficiency: {estimate: 0.95, range: [0.85, 0.98], source: scheduled links carry no headers}
  latency: {estimate: 0.7 us, range: [0.25 us, 1 us], source: "Abts et al., ISCA 2022: under 3 us across five hops"}
  topology: {value: mesh, source: "an estimate: its dragonfly"}
  domain: 10440
die_area: 725 mm2
tdp: {value: 300 W, source: its maker's card}
price: {estimate: 20000 USD, range: [2000 USD, 21000 USD], source: "recalled: a card's list price. Groq serves on chips that it builds"}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: 8
  power: {estimate: 1200 W, range: [600 W, 1600 W]}
  price: {estimate: 15000 USD, range: [10000 USD, 25000 USD]}
network.bandwidth: {estimate: 3 GB/s, range: [1.5 GB/s, 12.5 GB/s], source: its share of the host's ports}
