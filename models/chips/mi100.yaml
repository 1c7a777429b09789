about: AMD Instinct MI100
source: ROCm documentation
constants_from: mi210
process: {value: 7 nm, source: "an estimate: as reported"}
clock: 1502 MHz
cores: 120
spare_cores: {estimate: 8, range: [0, 16], source: "recalled: 128 are made"}
core:
  source: ROCm documentation
  style: simt
  schedulers: 4
  lanes: {estimate: 16, range: [16, 32]}
  warp_size: 64
  int_mul_adds: {value: false, source: "clpeak: a multiply-add of int32 costs one more than a multiply of fp64"}
  max_warps: {estimate: 40, range: [32, 40]}
  max_blocks: {estimate: 32, range: [16, 40]}
  registers:
    size: 512 KiB
    per_thread: {estimate: 512, range: [256, 512]}
  matrix:
    source: "derived from the datasheet: 512 fp16 multiply-adds a cycle in each core"
    count: 4
    rows: 16
    cols: 8
    rate: {fp32: 0.25, fp16: 1, bf16: 0.5, int8: 1}
    swap_operands: {value: true, source: "an estimate: 16-bit operands can be read in either layout"}
    instruction: {source: AMD Matrix Instruction Calculator, m: 16, n: 16, k: 16, warps: 1, latency: 32}
  issue:
    source: the scheduling model of LLVM
    fp32: 1
    fp16: {estimate: 0.5, range: [0.5, 1]}
    fp64: 2
    int_add: 1
    int_mul: {estimate: 2, range: [2, 4], source: "as fp64, whose multiplier it shares; LLVM has 4"}
    int24_mul: {estimate: 1, range: [1, 2], source: "clpeak: nearly the rate of fp32"}
    special: 4
    convert: {estimate: 2, range: [1, 4]}
    shuffle: {estimate: 2, range: [1, 8]}
  scratchpad:
    size: 64 KiB
    bytes_per_cycle: {estimate: 128, range: [64, 128]}
on_chip: {kind: cache, size: 8 MiB}
dram:
  type: hbm2
  size: 32 GiB
  bandwidth: 1228 GB/s
  efficiency: {value: 0.58, source: "RRZE gpu-benches, triad"}
  latency: {value: 430 ns, source: RRZE gpu-benches}
links:
  count: {estimate: 3, range: [2, 3]}
  bandwidth: {estimate: 46 GB/s, range: [40 GB/s, 50 GB/s]}
die_area: {estimate: 750 mm2, range: [700 mm2, 780 mm2]}
tdp: {estimate: 300 W, range: [250 W, 300 W]}
price: {estimate: 6500 USD, range: [6000 USD, 7000 USD], source: when it was current}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 1000 W, range: [700 W, 1600 W]}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on mi210}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on mi210}
on_chip.bytes_per_cycle_per_core: {estimate: 47, range: [23.5, 94], source: as on mi210}
links.topology: {value: mesh, source: "an estimate: its usual server"}
links.domain: {value: 4, source: "an estimate: its usual server"}
network.bandwidth: {estimate: 16 GB/s, range: [8 GB/s, 32 GB/s], source: its usual server}
core.isa: {value: amdgpu, source: AMD's manual of its instruction set}
core.dma.through_registers: {value: true, source: "its libraries have no wide asynchronous copy to shared memory"}
