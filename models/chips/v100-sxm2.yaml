about: "NVIDIA V100 SXM2, 32 GB"
source: NVIDIA's architecture whitepapers
constants_from: a100-sxm4-80gb
process: {value: 16 nm, source: "NVIDIA's architecture whitepapers: TSMC 12 nm, of the 16 nm family"}
clock: 1530 MHz
cores: 80
spare_cores: {estimate: 4, range: [0, 8], source: "recalled: 84 are made"}
core:
  source: CUDA C++ Programming Guide
  style: simt
  schedulers: 4
  lanes: 16
  warp_size: 32
  max_warps: 64
  max_blocks: 32
  registers: {size: 256 KiB, per_thread: 255}
  matrix:
    source: "derived from the datasheet: 512 fp16 multiply-adds a cycle in each core"
    count: 4
    rows: 16
    cols: 8
    fp16_sums: {value: true, source: "an estimate: the PTX manual, as recalled"}
    rate: {fp16: 1}
    swap_operands: {value: true, source: "an estimate: 16-bit operands can be read in either layout"}
    instruction:
      m: {estimate: 16, range: [8, 16]}
      n: {estimate: 16, range: [8, 16]}
      k: {estimate: 16, range: [4, 16]}
      latency: {estimate: 32, range: [22, 64]}
  issue:
    fp32: 1
    fp16: {estimate: 0.5, range: [0.25, 1]}
    fp64: 2
    int_add: 1
    int_mul: 1
    int_mul_high: {value: 2, source: "CUDA C++ Programming Guide: half the rate of the low half"}
    special: 4
    shuffle: {estimate: 2, range: [2, 4]}
    convert: {estimate: 1, range: [0.5, 4]}
  scratchpad:
    size: 96 KiB
    bytes_per_cycle: {value: 128, source: RRZE gpu-benches}
on_chip:
  kind: cache
  size: 6 MiB
  usable: {estimate: 0.85, range: [0.6, 1]}
  latency_cycles: {estimate: 200, range: [180, 230]}
dram:
  type: hbm2
  size: 32 GiB
  bandwidth: 900 GB/s
  efficiency: {value: 0.88, source: "RRZE gpu-benches, triad"}
  latency: {value: 313 ns, source: RRZE gpu-benches}
links: {count: 6, bandwidth: 25 GB/s}
die_area: 815 mm2
tdp: 300 W
price: {estimate: 9500 USD, range: [8000 USD, 11000 USD], source: when it was current}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 1100 W, range: [800 W, 1800 W]}
  price: {estimate: 25000 USD, range: [15000 USD, 35000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on a100-sxm4-80gb}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on a100-sxm4-80gb}
on_chip.bytes_per_cycle_per_core: {estimate: 47, range: [23.5, 94], source: as on a100-sxm4-80gb}
links.topology: {value: ring, source: "an estimate: its usual server"}
links.domain: {value: 8, source: "an estimate: its usual server"}
network.bandwidth: {estimate: 12.5 GB/s, range: [6.25 GB/s, 25 GB/s], source: its usual server}
core.dma.through_registers: {value: true, source: "the PTX manual: asynchronous copies came with Ampere"}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 4.14 us, range: [0.5 us, 8 us]}
switching_energy: {fitted: 0.979, range: [0.5, 3]}
core.matrix.efficiency: {fitted: 1, range: [0.5, 1]}
core.dma.store_efficiency: {fitted: 0.674, range: [0.15, 1]}
on_chip.efficiency: {fitted: 0.29, range: [0.2, 1]}
calibrated: {gemm: fp16 fp32, conv: fp16 fp32, source: docs/accuracy.md}
