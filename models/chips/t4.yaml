about: NVIDIA T4
source: "Jouppi et al., ISCA 2021"
constants_from: v100-sxm2
process: {value: 16 nm, source: "Jouppi et al., ISCA 2021: 12 nm, of the 16 nm family"}
clock: {value: 1590 MHz, source: "Jouppi et al., ISCA 2021; under load it falls to 900 to 1300 MHz"}
cores: 40
spare_cores: {estimate: 8, range: [0, 16], source: "recalled: 48 are made"}
core:
  source: CUDA C++ Programming Guide
  style: simt
  schedulers: 4
  lanes: 16
  warp_size: 32
  max_warps: 32
  max_blocks: 16
  registers: {size: 256 KiB, per_thread: 255}
  matrix:
    source: "derived from the datasheet: 512 fp16 multiply-adds a cycle in each core"
    count: 4
    rows: 16
    cols: 8
    fp16_sums: {value: true, source: "an estimate: the PTX manual, as recalled"}
    rate: {fp16: 1, int8: 2, int4: 4}
    swap_operands: {value: true, source: "an estimate: 16-bit operands can be read in either layout"}
    instruction:
      source: "Sun et al., Dissecting Tensor Cores via Microbenchmarks"
      m: 16
      n: 8
      k: 8
      warps: 1
      latency: 17
  issue:
    fp32: 1
    fp16: {estimate: 0.5, range: [0.25, 1]}
    fp64: {estimate: 32, range: [32, 64]}
    int_add: 1
    int_mul: 1
    int_mul_high: {value: 2, source: "CUDA C++ Programming Guide: half the rate of the low half"}
    special: 4
    shuffle: 4
    convert: {estimate: 1, range: [0.5, 4]}
  scratchpad:
    size: 64 KiB
    bytes_per_cycle: {estimate: 64, range: [64, 128]}
on_chip:
  kind: cache
  size: {estimate: 4 MiB, range: [4 MiB, 6 MiB]}
dram: {type: gddr6, size: 16 GiB, bandwidth: 320 GB/s}
dram.stacks: {value: 8, source: "an estimate: a bus of 256 bits, as recalled"}
die_area: 545 mm2
tdp: 70 W
price: {estimate: 2250 USD, range: [2000 USD, 2500 USD], source: when it was current}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: 8
  power: {value: 840 W, source: "derived from that paper: a system TDP of 175 W for each chip"}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on v100-sxm2}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on v100-sxm2}
on_chip.bytes_per_cycle_per_core: {estimate: 47, range: [23.5, 94], source: as on v100-sxm2}
network.bandwidth: {estimate: 12.5 GB/s, range: [6.25 GB/s, 25 GB/s], source: its usual server}
core.dma.through_registers: {value: true, source: "the PTX manual: asynchronous copies came with Ampere"}
dram.visible: {estimate: 0.91, range: [0.89, 1], source: "recalled: error correction leaves 14.6 GiB"}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 5.65 us, range: [0.5 us, 8 us]}
switching_energy: {fitted: 0.965, range: [0.3, 3]}
core.dma.store_efficiency: {fitted: 1, range: [0.15, 1]}
dram.efficiency: {fitted: 0.858, range: [0.6, 1]}
dram.latency: {fitted: 550 ns, range: [200 ns, 900 ns]}
core.lane_efficiency: {fitted: 0.613, range: [0.3, 1]}
calibrated: {gemm: fp16 fp32, conv: fp16 fp32, source: docs/accuracy.md}
