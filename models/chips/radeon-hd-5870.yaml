about: AMD Radeon HD 5870 (Cypress), with words of five slots
source: "an estimate: AMD's specifications, as recalled"
process: 40 nm
clock: 850 MHz
cores: 20
core:
  style: simt
  schedulers: 1
  lanes: 16
  warp_size: 64
  max_warps: {estimate: 24, range: [24, 32]}
  max_blocks: {estimate: 8, range: [8, 16]}
  registers: {size: 256 KiB, per_thread: {estimate: 496, range: [248, 512], source: 124 of 128 bits}}
  matrix: {count: 0, rows: 1, cols: 1}
  slots: {value: 5, source: notes on the Evergreen instruction set}
  slot:
    source: notes on the Evergreen instruction set
    int_mul: last
    special: last
    int24_mul: not_last
    fp64: {value: not_last, source: "derived from clpeak: a fifth of the fp32 rate"}
    convert: {value: last, source: "an estimate: as recalled"}
  issue:
    source: notes on the Evergreen instruction set
    fp32: 1
    fp16: {estimate: 1, range: [1, 3], source: "it has none, and works in fp32"}
    fp64: {value: 4, source: "derived from clpeak: a fifth of the fp32 rate"}
    int_add: 1
    int_mul: 1
    int24_mul: 1
    special: 1
    convert: {estimate: 1, range: [1, 2]}
    shuffle: {estimate: 5, range: [2, 10], source: through the scratchpad}
  int_mul_adds: {value: false, source: "an estimate: as recalled"}
  latency:
    source: "an estimate: a word takes 8 cycles, while two waves alternate"
    fp32: 8
    fp16: 8
    fp64: 8
    int_add: 8
    int_mul: 8
    int24_mul: 8
    special: 8
    convert: 8
    shuffle: {estimate: 64, range: [16, 100]}
  scratchpad: {size: 32 KiB, bytes_per_cycle: {estimate: 128, range: [64, 128]}}
  dma:
    load_bytes_per_cycle: {estimate: 64, range: [32, 64]}
    store_bytes_per_cycle: {estimate: 32, range: [16, 64]}
  sync_cycles: {estimate: 40, range: [20, 80], source: a change of clause}
on_chip:
  kind: cache
  size: 512 KiB
  bytes_per_cycle_per_core: {estimate: 25, range: [20, 32]}
  latency_cycles: {estimate: 300, range: [200, 400]}
dram:
  type: gddr5
  size: 1 GiB
  bandwidth: 154 GB/s
  efficiency: {estimate: 0.8, range: [0.7, 0.9]}
  latency: {estimate: 550 ns, range: [400 ns, 700 ns]}
dram.stacks: {value: 8, source: "an estimate: a bus of 256 bits, as recalled"}
die_area: {estimate: 334 mm2, range: [320 mm2, 345 mm2]}
tdp: 188 W
price: {estimate: 379 USD, range: [350 USD, 430 USD], source: when it was current}
launch: {estimate: 8 us, range: [5 us, 120 us], source: "clpeak waits 8 to 118 us for a first launch"}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 2, range: [1, 4], source: a workstation}
  power: {estimate: 250 W, range: [150 W, 400 W]}
  price: {estimate: 1000 USD, range: [600 USD, 2000 USD]}
network.bandwidth: {estimate: 8 GB/s, range: [4 GB/s, 8 GB/s], source: PCIe 2.0}
core.isa: {value: amdgpu, source: AMD's manual of its instruction set}
core.dma.through_registers: {value: true, source: "its libraries have no wide asynchronous copy to shared memory"}
