about: NVIDIA L40S
source: published specification listings
constants_from: a100-sxm4-80gb
process: 5 nm
clock: {value: 2490 MHz, source: derived from the datasheet's 362 TFLOP/s; the boost clock is 2520 MHz}
cores: 142
spare_cores: {estimate: 2, range: [0, 4], source: "recalled: 144 are made"}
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
  dma:
    store_efficiency: {estimate: 1, range: [0.5, 1], source: its cache is the narrower limit}
on_chip:
  kind: cache
  size: {value: 96 MiB, source: "RRZE gpu-benches, on the L40 of the same die"}
  bytes_per_cycle_per_core: {estimate: 16, range: [11, 22], source: "48 slices of 32 or 64 bytes a cycle"}
  latency_cycles: {estimate: 270, range: [200, 330]}
dram:
  type: gddr6
  size: 48 GiB
  bandwidth: 864 GB/s
  latency: {value: 250 ns, source: "RRZE gpu-benches, on the L40"}
die_area: 609 mm2
tdp: 350 W
price: {estimate: 8750 USD, range: [7500 USD, 10000 USD], source: when it was current}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 1000 W, range: [700 W, 1600 W]}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on a100-sxm4-80gb}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on a100-sxm4-80gb}
network.bandwidth: {estimate: 16 GB/s, range: [8 GB/s, 32 GB/s], source: its usual server}
dram.visible: {estimate: 0.925, range: [0.905, 1], source: "recalled: error correction leaves 44.4 GiB"}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 1.51 us, range: [1 us, 3 us]}
switching_energy: {fitted: 2.11, range: [1, 4]}
on_chip.usable: {fitted: 0.975, range: [0.4, 1]}
on_chip.efficiency: {fitted: 0.629, range: [0.3, 1]}
dram.efficiency: {fitted: 0.929, range: [0.6, 1]}
calibrated: {gemm: bf16 fp8, prefill: bf16, decode: bf16, source: docs/accuracy.md}
core.matrix.sparse: {value: true, source: "NVIDIA's datasheet"}
