about: AMD Instinct MI210
source: ROCm documentation
constants_from: a100-sxm4-80gb
process: {value: 7 nm, source: "an estimate: 6 nm, of the 7 nm family"}
clock: 1700 MHz
cores: 104
spare_cores: {estimate: 8, range: [0, 16], source: "recalled: 112 are made"}
core:
  source: ROCm documentation
  style: simt
  schedulers: 4
  lanes: {estimate: 16, range: [16, 32]}
  warp_size: 64
  int_mul_adds: {value: false, source: "clpeak: a multiply-add of int32 costs one more than a multiply of fp64"}
  max_warps: {estimate: 32, range: [32, 40]}
  max_blocks: {estimate: 32, range: [16, 32]}
  registers:
    size: 512 KiB
    per_thread: {estimate: 512, range: [256, 512]}
  matrix:
    source: "derived from the datasheet: 512 fp16 multiply-adds a cycle in each core"
    count: 4
    rows: 16
    cols: 8
    rate: {fp64: 0.25, fp32: 0.25, fp16: 1, bf16: 1, int8: 1}
    swap_operands: {value: true, source: "an estimate: 16-bit operands can be read in either layout"}
    instruction: {source: AMD Matrix Instruction Calculator, m: 16, n: 16, k: 16, warps: 1, latency: 32}
  issue:
    source: the scheduling model of LLVM
    fp32: 1
    fp16: {estimate: 0.5, range: [0.5, 1]}
    fp64: 1
    int_add: 1
    int_mul: 1
    int24_mul: {estimate: 1, range: [1, 2], source: "clpeak: nearly the rate of fp32"}
    special: 4
    convert: {estimate: 2, range: [1, 4]}
    shuffle: {estimate: 2, range: [1, 8]}
  scratchpad:
    size: 64 KiB
    bytes_per_cycle: {estimate: 128, range: [64, 128]}
on_chip:
  kind: cache
  size: 8 MiB
  usable: {estimate: 0.85, range: [0.6, 1]}
  latency_cycles: {estimate: 230, range: [180, 350]}
dram:
  type: hbm2e
  size: 64 GiB
  bandwidth: 1638 GB/s
  efficiency: {value: 0.75, source: "RRZE gpu-benches, triad"}
  latency: {value: 380 ns, source: RRZE gpu-benches}
links:
  count: {estimate: 3, range: [2, 3]}
  bandwidth: {estimate: 50 GB/s, range: [40 GB/s, 50 GB/s]}
die_area: {value: 720 mm2, source: LLMCompass's die photo}
tdp: {estimate: 300 W, range: [250 W, 300 W]}
price: {estimate: 9000 USD, range: [8000 USD, 10000 USD], source: when it was current}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 1000 W, range: [700 W, 1600 W]}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on a100-sxm4-80gb}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on a100-sxm4-80gb}
on_chip.bytes_per_cycle_per_core: {estimate: 47, range: [23.5, 94], source: as on a100-sxm4-80gb}
links.topology: {value: mesh, source: "an estimate: its usual server"}
links.domain: {value: 4, source: "an estimate: its usual server"}
network.bandwidth: {estimate: 16 GB/s, range: [8 GB/s, 32 GB/s], source: its usual server}
core.isa: {value: amdgpu, source: AMD's manual of its instruction set}
core.dma.through_registers: {value: true, source: "its libraries have no wide asynchronous copy to shared memory"}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 2.21 us, range: [0.5 us, 8 us]}
core.matrix.efficiency: {fitted: 0.711, range: [0.5, 1]}
core.dma.store_efficiency: {fitted: 0.321, range: [0.3, 1]}
core.dma.load_efficiency: {fitted: 0.958, range: [0.15, 1]}
calibrated: {gemm: bf16 fp32, vector: fp16, source: docs/accuracy.md}
