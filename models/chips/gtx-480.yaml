about: NVIDIA GeForce GTX 480 (Fermi)
source: "an estimate: NVIDIA's specifications and CUDA's guide, as recalled"
process: 40 nm
clock: 1401 MHz
cores: 15
spare_cores: 1
core:
  style: simt
  schedulers: 2
  lanes: 16
  warp_size: 32
  max_warps: 48
  max_blocks: 8
  registers: {size: 128 KiB, per_thread: 63}
  matrix: {count: 0, rows: 1, cols: 1}
  scalar_unit: false
  issue:
    fp32: 1
    fp16: {estimate: 1, range: [1, 3], source: "it has none, and works in fp32"}
    fp64: 8
    int_add: 1
    int_mul: 2
    special: 8
    convert: 2
    shuffle: {estimate: 4, range: [2, 8], source: through the scratchpad}
  latency:
    fp32: &latency {estimate: 20, range: [18, 22]}
    fp16: *latency
    fp64: {estimate: 24, range: [20, 48]}
    int_add: *latency
    int_mul: *latency
    special: {estimate: 40, range: [20, 50]}
    convert: *latency
    shuffle: {estimate: 60, range: [40, 100]}
  scratchpad: {size: 48 KiB, bytes_per_cycle: 64}
  dma:
    load_bytes_per_cycle: {estimate: 32, range: [16, 32]}
    store_bytes_per_cycle: {estimate: 16, range: [16, 32]}
  sync_cycles: {estimate: 40, range: [20, 80]}
on_chip:
  kind: cache
  size: 768 KiB
  bytes_per_cycle_per_core: {estimate: 13, range: [11, 20]}
  latency_cycles: {estimate: 300, range: [200, 400]}
dram:
  type: gddr5
  size: 1.5 GiB
  bandwidth: 177 GB/s
  efficiency: {estimate: 0.85, range: [0.75, 0.92]}
  latency: {estimate: 400 ns, range: [300 ns, 550 ns]}
dram.stacks: {value: 12, source: "an estimate: a bus of 384 bits, as recalled"}
die_area: {estimate: 529 mm2, range: [510 mm2, 545 mm2]}
tdp: 250 W
price: {estimate: 499 USD, range: [450 USD, 530 USD], source: when it was current}
launch: {estimate: 8 us, range: [5 us, 12 us], source: "clpeak waits 7.6 us"}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 2, range: [1, 4], source: a workstation}
  power: {estimate: 250 W, range: [150 W, 400 W]}
  price: {estimate: 1000 USD, range: [600 USD, 2000 USD]}
network.bandwidth: {estimate: 8 GB/s, range: [4 GB/s, 8 GB/s], source: PCIe 2.0}
core.dma.through_registers: {value: true, source: "the PTX manual: asynchronous copies came with Ampere"}
