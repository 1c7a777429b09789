about: NVIDIA L4
source: published specification listings
constants_from: l40s
process: 5 nm
clock: 2040 MHz
cores: {value: 58, source: derived from its 7424 lanes}
spare_cores: {estimate: 2, range: [0, 4], source: "recalled: 60 are made"}
core:
  source: CUDA C++ Programming Guide
  style: simt
  schedulers: 4
  lanes: 32
  warp_size: 32
  max_warps: 48
  max_blocks: 24
  registers: {size: 256 KiB, per_thread: 255}
  matrix:
    source: "derived from the datasheet: 512 fp16 multiply-adds a cycle in each core"
    count: 4
    rows: 16
    cols: 8
    fp16_sums: {value: true, source: "an estimate: the PTX manual, as recalled"}
    rate: {tf32: 0.5, fp16: 1, bf16: 1, fp8: 2, int8: 2}
    swap_operands: {value: true, source: "an estimate: 16-bit operands can be read in either layout"}
    instruction:
      source: "as on A100: Sun et al., Dissecting Tensor Cores via Microbenchmarks"
      m: 16
      n: 8
      k: 16
      warps: 1
      latency: 25
  issue:
    fp32: 1
    fp16: {estimate: 1, range: [0.5, 1]}
    fp64: 64
    int_add: 2
    int_mul: 2
    int_mul_high: {value: 4, source: "CUDA C++ Programming Guide: half the rate of the low half"}
    special: 8
    shuffle: 4
    convert: {estimate: 2, range: [1, 8]}
  scratchpad:
    size: 99 KiB
    bytes_per_cycle: {value: 128, source: RRZE gpu-benches}
on_chip: {kind: cache, size: 48 MiB}
dram: {type: gddr6, size: 24 GiB, bandwidth: 300 GB/s}
die_area: 294 mm2
tdp: 72 W
price: {estimate: 2750 USD, range: [2500 USD, 3000 USD], source: when it was current}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 1000 W, range: [700 W, 1600 W]}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on l40s}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on l40s}
on_chip.bytes_per_cycle_per_core: {estimate: 16, range: [8, 32], source: as on l40s}
network.bandwidth: {estimate: 12.5 GB/s, range: [6.25 GB/s, 25 GB/s], source: its usual server}
dram.visible: {estimate: 0.917, range: [0.897, 1], source: "recalled: error correction leaves 22 GiB"}
core.matrix.sparse: {value: true, source: "NVIDIA's datasheet"}
