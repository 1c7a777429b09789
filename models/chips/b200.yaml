about: NVIDIA B200
source: "Bekman, Machine Learning Engineering, 2026"
constants_from: h100-sxm5
process: {value: 5 nm, source: "TSMC 4NP, of the 5 nm family"}
clock: {value: 1856 MHz, source: derived from the datasheet's 2250 TFLOP/s; the boost clock is 1965 MHz}
cores: 148
spare_cores: {estimate: 12, range: [0, 24], source: "recalled: 160 are made"}
core:
  source: CUDA C++ Programming Guide
  style: simt
  schedulers: 4
  lanes: 32
  warp_size: 32
  max_warps: 64
  max_blocks: 32
  registers: {size: 256 KiB, per_thread: 255}
  tensor_memory.size: {value: 256 KiB, source: "the PTX manual: 128 lanes of 512 columns"}
  matrix:
    source: "derived from the datasheet: 4096 fp16 multiply-adds a cycle in each core"
    count: 4
    rows: 32
    cols: 32
    fp16_sums: {value: true, source: "an estimate: the PTX manual, as recalled"}
    rate:
      fp64: {estimate: 0.0156, range: [0.015, 0.032]}
      tf32: 0.5
      fp16: 1
      bf16: 1
      fp8: 2
      int8: 2
      fp6: 2
      fp4: 4
    swap_operands: {value: true, source: "an estimate: 16-bit operands can be read in either layout"}
    instruction:
      source: "the PTX manual (tcgen05), and the FlashAttention-4 paper"
      m: 128
      n: 8
      k: 16
      warps: 4
      cores: 2
      latency: {estimate: 18, range: [11, 64]}
      asynchronous: {value: true, source: "Jarmusch et al., arXiv:2512.02189"}
  issue:
    fp32: 1
    fp16: {estimate: 0.5, range: [0.5, 1]}
    fp64: {estimate: 2, range: [2, 4]}
    int_add: {estimate: 2, range: [1, 2]}
    int_mul: {estimate: 2, range: [1, 2]}
    int_mul_high: {value: 4, source: "CUDA C++ Programming Guide: half the rate of the low half"}
    special: 8
    shuffle: 4
    convert: {estimate: 2, range: [1, 8]}
  scratchpad:
    size: 227 KiB
    bytes_per_cycle: {estimate: 128, range: [128, 256], source: as on h100-sxm5}
on_chip: {kind: cache, size: 126 MiB, multicast: {estimate: 4, range: [2, 8], source: the usual cluster of blocks}}
dram: {type: hbm3e, size: 180 GiB, bandwidth: 8000 GB/s}
dram.visible: {estimate: 0.99, range: [0.98, 1], source: "recalled: CUDA reports 178.4 GiB"}
dram.stacks: {value: 8, source: "an estimate: a bus of 8,192 bits, as on B300"}
links: {count: 18, bandwidth: 50 GB/s, reduce_in_switch: true}
dies: 2
die_area: {estimate: 1600 mm2, range: [1500 mm2, 1680 mm2]}
tdp: 1000 W
price: {value: 40000 USD, source: "Silicon Analysts, February 2026"}
maturity.shipped: {fitted: 0.8, range: [0.3, 0.85], source: "docs/accuracy.md: its best engines against the mature software"}
host:
  chips: {value: 8, source: NVIDIA DGX B200 user guide}
  power: {value: 6300 W, source: "NVIDIA DGX B200 user guide: 14.3 kW, less eight chips"}
  price: {estimate: 32000 USD, range: [25000 USD, 40000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 64, range: [32, 128], source: as on h100-sxm5}
core.dma.store_bytes_per_cycle: {estimate: 32, range: [16, 64], source: as on h100-sxm5}
on_chip.bytes_per_cycle_per_core: {estimate: 64, range: [32, 128], source: its cache is reported to be half again as fast as that of H100}
links.topology: {value: switch, source: "an estimate: its usual server"}
links.domain: {value: 8, source: "an estimate: its usual server"}
network.bandwidth: {estimate: 50 GB/s, range: [25 GB/s, 100 GB/s], source: its usual server}
standing_power: {estimate: 1.2, range: [1, 2], source: about as many watts as H100 draws}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 1.5 us, range: [0.7 us, 3 us]}
switching_energy: {fitted: 0.839, range: [0.6, 3]}
core.dma.store_efficiency: {fitted: 0.603, range: [0.3, 1]}
on_chip.usable: {fitted: 0.534, range: [0.4, 1]}
on_chip.efficiency: {fitted: 0.726, range: [0.4, 1]}
dram.efficiency: {fitted: 0.908, range: [0.6, 1]}
dram.latency: {fitted: 367 ns, range: [320 ns, 700 ns]}
links.efficiency: {fitted: 0.785, range: [0.5, 1]}
links.latency: {fitted: 1.38 us, range: [0.3 us, 3 us]}
links.setup: {fitted: 5.58 us, range: [1 us, 15 us]}
calibrated: {gemm: bf16 fp8 fp4, prefill: bf16, decode: bf16, moe: bf16 fp8 fp4, mla: bf16 fp8, collective: any, serving: bf16 fp8 fp4, training: bf16 fp8, source: docs/accuracy.md}
core.matrix.sparse: {value: true, source: "NVIDIA's datasheet"}
