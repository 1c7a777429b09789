about: NVIDIA A100 SXM4, 80 GB
process: {value: 7 nm, source: NVIDIA Ampere whitepaper}
clock: {value: 1410 MHz, source: NVIDIA Ampere whitepaper}
cores: {value: 108, source: NVIDIA Ampere whitepaper}
spare_cores: {value: 20, source: "NVIDIA Ampere whitepaper: the die has 128"}
core:
  source: NVIDIA Ampere whitepaper and CUDA C++ Programming Guide
  style: simt
  schedulers: 4
  lanes: 16
  warp_size: 32
  max_warps: 64
  max_blocks: 32
  registers: {size: 256 KiB, per_thread: 255}
  matrix:
    source: "derived from the datasheet: 1024 16-bit multiply-adds a cycle in each core"
    count: 4
    rows: 16
    cols: 16
    fp16_sums: {value: true, source: "an estimate: the PTX manual, as recalled"}
    rate: {fp64: 0.0625, tf32: 0.5, fp16: 1, bf16: 1, int8: 2, int4: 4}
    swap_operands: {value: true, source: "an estimate: 16-bit operands can be read in either layout"}
    efficiency: {value: 0.98, source: "Sun et al., Dissecting Tensor Cores via Microbenchmarks"}
    instruction:
      source: "Sun et al., Dissecting Tensor Cores via Microbenchmarks (mma)"
      m: 16
      n: 8
      k: 16
      warps: 1
      latency: 25
      asynchronous: false
  issue:
    source: CUDA C++ Programming Guide, arithmetic throughput
    fp32: 1
    fp16: 0.25
    fp64: 2
    int_add: 1
    int_mul: 1
    int_mul_high: {value: 2, source: "CUDA C++ Programming Guide: half the rate of the low half"}
    special: 4
    shuffle: 2
    convert: {estimate: 1, range: [0.5, 4], source: "conversions to and from 16 bits go two at a time"}
  latency:
    fp32: {estimate: 4, range: [4, 6], source: as measured on Volta}
    fp16: {estimate: 6, range: [4, 8], source: as measured on Volta}
    fp64: {estimate: 8, range: [8, 16], source: as measured on Volta}
    int_add: {estimate: 4, range: [2, 6]}
    int_mul: {estimate: 4, range: [4, 6]}
    special: {value: 21, source: the Ampere settings of GPGPU-Sim}
    convert: {estimate: 8, range: [4, 20]}
    shuffle: {estimate: 24, range: [20, 32], source: about that of shared memory}
  scratchpad:
    size: {value: 163 KiB, source: "CUDA C++ Programming Guide: 164 KiB, less 1 KiB that a block reserves"}
    bytes_per_cycle: {value: 128, source: "Luo et al., arXiv:2402.13499"}
  dma:
    load_bytes_per_cycle: {estimate: 64, range: [48, 64]}
    store_bytes_per_cycle: {estimate: 32, range: [12, 64]}
    granule: {estimate: 32 B, range: [32 B, 64 B], source: a cache sector}
  sync_cycles: {estimate: 20, range: [10, 80], source: a barrier across the block}
on_chip:
  source: NVIDIA Ampere whitepaper
  kind: cache
  size: 40 MiB
  bytes_per_cycle_per_core: {value: 47, source: "LLMCompass: 5120 bytes a cycle in all"}
  latency_cycles: {value: 206, source: RRZE gpu-benches}
dram:
  source: NVIDIA A100 datasheet
  type: hbm2e
  size: 80 GiB
  bandwidth: {estimate: 2039 GB/s, range: [1940 GB/s, 2039 GB/s], source: "the datasheet's figure, unconfirmed; the PCIe card has 1940"}
links: {count: 12, bandwidth: 25 GB/s, source: NVIDIA Ampere whitepaper}
die_area: {value: 826 mm2, source: NVIDIA Ampere whitepaper}
tdp: {value: 400 W, source: NVIDIA A100 datasheet}
price: {estimate: 16500 USD, range: [15000 USD, 18000 USD], source: when it was current}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [4, 8]}
  power: {estimate: 3300 W, range: [2000 W, 3500 W]}
  price: {estimate: 28000 USD, range: [20000 USD, 40000 USD]}
links.topology: {value: switch, source: "an estimate: its usual server"}
links.domain: {value: 8, source: "an estimate: its usual server"}
network.bandwidth: {estimate: 25 GB/s, range: [12.5 GB/s, 50 GB/s], source: its usual server}
dram.visible: {estimate: 0.99, range: [0.97, 1], source: "recalled: CUDA reports 79.2 GiB"}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 2.25 us, range: [1 us, 3 us]}
switching_energy: {fitted: 2.51, range: [1, 4]}
core.dma.store_efficiency: {fitted: 0.42, range: [0.15, 1]}
on_chip.usable: {fitted: 0.431, range: [0.4, 1]}
on_chip.efficiency: {fitted: 0.665, range: [0.2, 1]}
dram.efficiency: {fitted: 0.849, range: [0.6, 1]}
dram.latency: {fitted: 457 ns, range: [200 ns, 700 ns]}
links.efficiency: {fitted: 0.717, range: [0.5, 1]}
links.latency: {fitted: 776 ns, range: [0.3 us, 3 us]}
links.setup: {fitted: 7.02 us, range: [1 us, 15 us]}
calibrated: {gemm: bf16, prefill: bf16, decode: bf16, vector: fp16, collective: any, source: docs/accuracy.md}
core.matrix.sparse: {value: true, source: "NVIDIA's datasheet"}
