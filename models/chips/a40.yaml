about: NVIDIA A40
source: NVIDIA's architecture whitepapers
constants_from: a100-sxm4-80gb
process: {value: 10 nm, source: "NVIDIA's architecture whitepapers: Samsung 8 nm, of the 10 nm family"}
clock: 1740 MHz
cores: {value: 84, source: derived from the datasheet's 37.4 TFLOP/s}
core:
  source: CUDA C++ Programming Guide
  style: simt
  schedulers: 4
  lanes: 32
  warp_size: 32
  max_warps: 48
  max_blocks: 16
  registers: {size: 256 KiB, per_thread: 255}
  matrix:
    source: "derived from the datasheet: 512 fp16 multiply-adds a cycle in each core"
    count: 4
    rows: 16
    cols: 8
    fp16_sums: {value: true, source: "an estimate: the PTX manual, as recalled"}
    rate: {tf32: 0.5, fp16: 1, bf16: 1, int8: 2, int4: 4}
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
on_chip:
  kind: cache
  size: {estimate: 6 MiB, range: [4 MiB, 6 MiB]}
dram: {type: gddr6, size: 48 GiB, bandwidth: 696 GB/s}
links:
  count: {estimate: 4, range: [1, 4]}
  bandwidth: {estimate: 14 GB/s, range: [12 GB/s, 14.1 GB/s]}
die_area: {estimate: 628 mm2, range: [600 mm2, 650 mm2]}
tdp: 300 W
price: {estimate: 5250 USD, range: [4500 USD, 6000 USD], source: when it was current}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 1000 W, range: [700 W, 1600 W]}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on a100-sxm4-80gb}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on a100-sxm4-80gb}
on_chip.bytes_per_cycle_per_core: {estimate: 47, range: [23.5, 94], source: as on a100-sxm4-80gb}
links.topology: {value: mesh, source: "an estimate: its usual server"}
links.domain: {value: 2, source: "an estimate: its usual server"}
network.bandwidth: {estimate: 16 GB/s, range: [8 GB/s, 32 GB/s], source: its usual server}
dram.efficiency: {estimate: 0.92, range: [0.85, 0.96], source: "RRZE gpu-benches stream at 96%, as on L40"}
dram.latency: {value: 318 ns, source: RRZE gpu-benches}
on_chip.latency_cycles: {value: 250, source: RRZE gpu-benches}
dram.visible: {estimate: 0.925, range: [0.905, 1], source: "recalled: error correction leaves 44.4 GiB"}
core.matrix.sparse: {value: true, source: "NVIDIA's datasheet"}
