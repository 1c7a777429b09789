about: "NVIDIA RTX PRO 6000 Blackwell, Server Edition"
source: NVIDIA's datasheet and launch coverage
constants_from: l40s
process: 5 nm
clock: {value: 2490 MHz, source: derived from the datasheet's 120 TFLOP/s}
cores: 188
spare_cores: {estimate: 4, range: [0, 8], source: "recalled: 192 are made"}
core:
  source: "as on Ada: CUDA C++ Programming Guide"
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
    rate:
      tf32: {estimate: 0.5, range: [0.5, 1], source: as on Ada}
      fp16: {estimate: 1, range: [1, 2], source: as on Ada}
      bf16: {estimate: 1, range: [1, 2], source: as on Ada}
      fp8: {estimate: 2, range: [2, 4], source: as on Ada}
      int8: {estimate: 2, range: [2, 4], source: as on Ada}
      fp6: {estimate: 2, range: [2, 4], source: as fp8}
      fp4: {estimate: 4, range: [4, 8]}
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
    size: {estimate: 99 KiB, range: [99 KiB, 128 KiB]}
    bytes_per_cycle: {value: 128, source: RRZE gpu-benches}
on_chip: {kind: cache, size: 128 MiB}
dram: {type: gddr7, size: 96 GiB, bandwidth: 1597 GB/s}
die_area: 750 mm2
tdp: 600 W
price: {estimate: 9250 USD, range: [8500 USD, 10000 USD], source: when it was current}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 1000 W, range: [700 W, 1600 W]}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on l40s}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on l40s}
on_chip.bytes_per_cycle_per_core: {estimate: 16, range: [8, 32], source: as on l40s}
network.bandwidth: {estimate: 16 GB/s, range: [8 GB/s, 32 GB/s], source: its usual server}
core.matrix.sparse: {value: true, source: "NVIDIA's datasheet"}
