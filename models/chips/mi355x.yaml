about: AMD Instinct MI355X
source: ROCm documentation, and AMD's CDNA 4 whitepaper
base: mi300x
process: {value: 3 nm, source: "AMD: eight compute dies in 3 nm, on two in 6 nm"}
clock: 2400 MHz
cores: 256
spare_cores: {estimate: 32, range: [0, 32], source: "recalled: 288 are made"}
core:
  matrix:
    source: "derived from the datasheet: 2048 fp16 multiply-adds a cycle in each core"
    rows: 32
    least_scale_block: {estimate: 32, range: [16, 32], source: "recalled: it has the MX formats, and not NVFP4"}
    rate: {fp64: 0.03125, fp32: 0.0625, tf32: 0, fp6: 4, fp4: 4}
    instruction.k: 32
  issue.special: 2
  scratchpad: {size: 160 KiB, bytes_per_cycle: 256}
  dma.through_registers: false
die_cache.bytes_per_cycle_per_core: {value: 64, source: "2 KiB a cycle for each 32 cores, as on mi300x"}
on_chip.bytes_per_cycle_per_core: {estimate: 32, range: [27, 40], source: "the width of mi300x, for fewer cores"}
dram: {type: hbm3e, size: 288 GiB, bandwidth: 8000 GB/s, stacks: 8}
links.bandwidth: 76.8 GB/s
die_area: {estimate: 1700 mm2, range: [1500 mm2, 1900 mm2], source: "recalled: eight dies of about 110 mm2, and their two base dies"}
tdp: 1400 W
price: {estimate: 25000 USD, range: [20000 USD, 30000 USD]}
maturity.shipped: {fitted: 0.68, range: [0.3, 0.85], source: "docs/accuracy.md: its best engines against the mature software"}
host.power: {estimate: 4500 W, range: [3000 W, 6500 W], source: "SemiAnalysis: 2.09 kW a chip in all"}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 863 ns, range: [0.7 us, 4 us]}
switching_energy: {fitted: 1.57, range: [0.6, 4]}
dram.efficiency: {fitted: 0.843, range: [0.6, 0.86]}
calibrated: {gemm: bf16 fp8 fp4 int8, moe: bf16 fp8 fp4, serving: bf16 fp8 fp4, source: docs/accuracy.md}
