about: NVIDIA H100 SXM5, 80 GB
process: {value: 5 nm, source: "NVIDIA Hopper whitepaper: TSMC 4N, of the 5 nm family"}
clock: {value: 1830 MHz, source: "derived from the datasheet's 989 TFLOP/s; the boost clock is 1980 MHz"}
cores: {value: 132, source: NVIDIA Hopper whitepaper}
spare_cores: {value: 12, source: "NVIDIA Hopper whitepaper: the die has 144"}
core:
  source: NVIDIA Hopper whitepaper and CUDA C++ Programming Guide
  style: simt
  schedulers: 4
  lanes: 32
  warp_size: 32
  max_warps: 64
  max_blocks: 32
  registers: {size: 256 KiB, per_thread: 255}
  matrix:
    source: "derived from the datasheet: 2048 16-bit multiply-adds a cycle in each core"
    count: 4
    rows: 32
    cols: 16
    fp16_sums: {value: true, source: "an estimate: the PTX manual, as recalled"}
    rate: {fp64: 0.0625, tf32: 0.5, fp16: 1, bf16: 1, fp8: 2, int8: 2}
    swap_operands: {value: true, source: "an estimate: 16-bit operands can be read in either layout"}
    efficiency: {value: 0.95, source: "Luo et al., arXiv:2402.13499"}
    instruction:
      source: "Luo et al., arXiv:2402.13499 (wgmma)"
      m: 64
      n: 8
      k: 16
      warps: 4
      latency: 18
      asynchronous: true
  issue:
    source: CUDA C++ Programming Guide, arithmetic throughput
    fp32: 1
    fp16: 0.5
    fp64: 2
    int_add: 2
    int_mul: 2
    int_mul_high: {value: 4, source: "CUDA C++ Programming Guide: half the rate of the low half"}
    special: 8
    shuffle: 4
    convert: {estimate: 2, range: [1, 8], source: "conversions to and from 16 bits go two at a time"}
  latency:
    fp32: {value: 4, source: "arXiv:2507.10789"}
    fp16: {estimate: 6, range: [4, 8], source: as measured on Volta}
    fp64: {estimate: 8, range: [8, 16], source: as measured on Volta}
    int_add: {estimate: 4, range: [2, 6]}
    int_mul: {estimate: 4, range: [4, 6]}
    special: {estimate: 21, range: [16, 40], source: the Ampere settings of GPGPU-Sim}
    convert: {estimate: 8, range: [4, 20]}
    shuffle: {estimate: 24, range: [20, 32], source: about that of shared memory}
  scratchpad:
    size: {value: 227 KiB, source: "CUDA C++ Programming Guide: 228 KiB, less 1 KiB that a block reserves"}
    bytes_per_cycle: {value: 128, source: "Luo et al., arXiv:2402.13499"}
  dma:
    load_bytes_per_cycle: {estimate: 64, range: [48, 64]}
    store_bytes_per_cycle: {estimate: 32, range: [16, 64]}
    granule: {estimate: 32 B, range: [32 B, 64 B], source: a cache sector}
  sync_cycles: {estimate: 20, range: [2, 60], source: an asynchronous barrier}
on_chip:
  source: NVIDIA Hopper whitepaper
  kind: cache
  size: 50 MiB
  bytes_per_cycle_per_core: {estimate: 42, range: [37, 48], source: "37 is measured by RRZE gpu-benches"}
  multicast: {estimate: 2, range: [2, 4], source: the usual cluster of blocks}
  latency_cycles: {value: 280, source: RRZE gpu-benches}
dram:
  source: NVIDIA H100 datasheet
  type: hbm3
  size: 80 GiB
  bandwidth: 3350 GB/s
links:
  source: NVIDIA Hopper whitepaper
  count: 18
  bandwidth: 25 GB/s
  reduce_in_switch: true
die_area: {value: 814 mm2, source: NVIDIA Hopper whitepaper}
tdp: {value: 700 W, source: NVIDIA H100 datasheet}
price: {value: 28000 USD, range: [25000 USD, 33000 USD], source: "Silicon Analysts, February 2026"}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {value: 8, source: NVIDIA DGX H100 user guide}
  power: {value: 4600 W, source: "NVIDIA DGX H100 user guide: 10.2 kW, less eight chips"}
  price: {estimate: 32000 USD, range: [25000 USD, 40000 USD]}
links.topology: {value: switch, source: "an estimate: its usual server"}
links.domain: {value: 8, source: "an estimate: its usual server"}
network.bandwidth: {estimate: 50 GB/s, range: [25 GB/s, 100 GB/s], source: its usual server}
dram.visible: {estimate: 0.99, range: [0.97, 1], source: "recalled: CUDA reports 79.19 GiB"}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 1.8 us, range: [1 us, 3 us]}
switching_energy: {fitted: 1.61, range: [1, 4]}
standing_power: {fitted: 1.58, range: [0.5, 6]}
dram_energy: {fitted: 1.2, range: [0.5, 4]}
core.dma.store_efficiency: {fitted: 0.443, range: [0.15, 1]}
on_chip.usable: {fitted: 0.65, range: [0.4, 1]}
on_chip.efficiency: {fitted: 1, range: [0.2, 1]}
dram.efficiency: {fitted: 0.845, range: [0.6, 1]}
dram.latency: {fitted: 302 ns, range: [200 ns, 700 ns]}
links.efficiency: {fitted: 0.824, range: [0.5, 1]}
links.latency: {fitted: 709 ns, range: [0.3 us, 3 us]}
links.setup: {fitted: 3.06 us, range: [1 us, 15 us]}
calibrated: {gemm: bf16 fp8 fp32, prefill: bf16, decode: bf16, vector: fp16, moe: bf16 fp8, mla: bf16 fp8, collective: any, exchange: any, serving: bf16 fp8, power: bf16, training: bf16 fp8, source: docs/accuracy.md}
core.matrix.sparse: {value: true, source: "NVIDIA's datasheet"}
