about: AMD Instinct MI300X
source: ROCm documentation
constants_from: mi210
process: {value: 5 nm, source: "an estimate: compute dies in 5 nm, on others in 6 nm"}
clock: 2100 MHz
cores: 304
spare_cores: {estimate: 16, range: [0, 32], source: "recalled: 320 are made"}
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
    source: "derived from the datasheet: 1024 fp16 multiply-adds a cycle in each core"
    count: 4
    rows: 16
    cols: 16
    rate: {fp64: 0.125, fp32: 0.125, tf32: 0.5, fp16: 1, bf16: 1, fp8: 2, int8: 2}
    swap_operands: {value: true, source: "an estimate: 16-bit operands can be read in either layout"}
    instruction: {source: AMD Matrix Instruction Calculator, m: 16, n: 16, k: 16, warps: 1, latency: 16}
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
die_cache:
  size: 4 MiB
  count: 8
  bytes_per_cycle_per_core: {value: 54, source: "AMD's CDNA 3 whitepaper: 2 KiB a cycle for each 38 cores"}
  latency_cycles: {value: 214, source: RRZE gpu-benches}
on_chip:
  kind: cache
  size: 256 MiB
  latency_cycles: {value: 485, source: RRZE gpu-benches}
dram:
  type: hbm3
  size: 192 GiB
  bandwidth: 5300 GB/s
  latency: {value: 434 ns, source: RRZE gpu-benches}
links:
  count: {estimate: 7, range: [7, 8]}
  bandwidth: {estimate: 64 GB/s, range: [48 GB/s, 64 GB/s]}
dies: {estimate: 4, range: [4, 12], source: four stacks of three dies}
die_area: {value: 1725 mm2, source: "Silicon Analysts, February 2026"}
tdp: {value: 750 W, source: "Bekman, Machine Learning Engineering, 2026"}
price: {value: 15000 USD, source: "Silicon Analysts, February 2026"}
maturity.shipped: {fitted: 0.56, range: [0.3, 0.85], source: "docs/accuracy.md: its best engines against the mature software"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 4000 W, range: [2500 W, 6500 W]}
  price: {estimate: 32000 USD, range: [25000 USD, 40000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on mi210}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on mi210}
on_chip.bytes_per_cycle_per_core: {value: 27, source: "AMD's CDNA 3 whitepaper: 17.2 TB/s"}
links.topology: {value: mesh, source: "an estimate: its usual server"}
links.domain: {value: 8, source: "an estimate: its usual server"}
network.bandwidth: {estimate: 50 GB/s, range: [25 GB/s, 100 GB/s], source: its usual server}
core.isa: {value: amdgpu, source: AMD's manual of its instruction set}
core.dma.through_registers: {value: true, source: "its libraries have no wide asynchronous copy to shared memory"}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 700 ns, range: [0.7 us, 4 us]}
switching_energy: {fitted: 2.37, range: [0.6, 4]}
core.matrix.efficiency: {fitted: 0.749, range: [0.7, 1]}
core.dma.store_efficiency: {fitted: 0.335, range: [0.3, 1]}
on_chip.efficiency: {fitted: 0.35, range: [0.35, 1]}
dram.efficiency: {fitted: 0.86, range: [0.6, 0.86]}
calibrated: {gemm: bf16 fp8 int8, moe: bf16 fp8, serving: bf16 fp8, source: docs/accuracy.md}
core.matrix.sparse: {value: true, source: "AMD's datasheet"}
