about: "NVDLA with 2,048 MACs, as an edge chip of its own"
source: "the NVDLA primer, whose figures are its designers' estimates"
process: 16 nm
clock: 1 GHz
launch: {estimate: 1 us, range: [0.2 us, 10 us], source: it holds the next layer's registers while one runs}
cores: 1
core:
  style: systolic
  matrix:
    count: 1
    rows: {value: 64, source: "NVDLA's hardware manual: channels at once"}
    cols: {value: 32, source: "NVDLA's hardware manual: kernels at once"}
    dataflow: ws
    rate: {int8: 1}
    weight_rows_per_cycle: {estimate: 4, range: [2, 4], source: 128 bytes a cycle from its buffer}
    shadow_weights: true
    overlapped_drain: true
    narrows_results: true
  vector: {lanes: 16, sublanes: 1, alus: {estimate: 2, range: [1, 4], source: its pipeline of bias and activation}}
  scratchpad:
    size: 512 KiB
    bytes_per_cycle: {estimate: 384, range: [256, 512], source: "data, weights and sums each have a port"}
    banks: 16
  dma: {load_bytes_per_cycle: 64, store_bytes_per_cycle: 32, granule: 32 B}
dram:
  type: {value: lpddr4x, source: "an estimate: it uses its host's memory"}
  size: {estimate: 2 GiB, range: [1 GiB, 8 GiB]}
  bandwidth: 20 GB/s
  latency: {estimate: 150 ns, range: [100 ns, 400 ns]}
volume: {estimate: 10000000, range: [500000, 50000000], source: it is an open design}
nre: {estimate: 30e6 USD, range: [10e6 USD, 106e6 USD], source: "masks and integration; its RTL and compiler are free"}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 1, range: [1, 4]}
  power: {estimate: 3 W, range: [1 W, 10 W]}
  price: {estimate: 30 USD, range: [10 USD, 150 USD]}
network.bandwidth: {estimate: 0.125 GB/s, range: [0.0125 GB/s, 1 GB/s], source: gigabit Ethernet}
