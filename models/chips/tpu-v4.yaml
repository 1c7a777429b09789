about: Google TPU v4
source: "Jouppi et al., ISCA 2023"
process: 7 nm
clock: 1050 MHz
cores: 2
core:
  style: systolic
  matrix:
    count: 4
    rows: 128
    cols: 128
    dataflow: {value: ws, source: "Jouppi et al., ISCA 2017, and Norrie et al., IEEE Micro 41(2), 2021"}
    rate:
      bf16: 1
      int8: 1
      fp32: {estimate: 0.167, range: [0.1, 0.34], source: six passes in bf16}
    swap_operands: {value: true, source: "an estimate: either operand can be the stationary one"}
    shadow_weights: {value: true, source: "an estimate: as on TPU v1"}
    overlapped_drain: {value: true, source: "an estimate: passes follow one another without a gap"}
    partial_loads: {value: true, source: "an estimate: inferred from timings of TPU v6e"}
  vector:
    source: tpu_info.py of JAX
    lanes: 128
    sublanes: 8
    alus: {value: 2, source: "Norrie et al., IEEE Micro 41(2), 2021"}
  issue:
    special: {estimate: 4, range: [2, 16]}
    shuffle: {estimate: 8, range: [4, 32]}
  latency:
    shuffle: {estimate: 64, range: [16, 150]}
  scratchpad:
    size: 16 MiB
    bytes_per_cycle: {estimate: 8192, range: [4096, 12288], source: two registers a cycle}
  sync_cycles: {estimate: 16, range: [4, 200]}
  dma:
    load_bytes_per_cycle: {estimate: 1905, range: [1024, 4096], source: as on TPU v4i}
    store_bytes_per_cycle: {estimate: 952, range: [512, 4096], source: as on TPU v4i}
    granule: {value: 512 B, source: "as on TPU v4i: Jouppi et al., ISCA 2021"}
on_chip:
  kind: common
  size: 128 MiB
  usable: {estimate: 0.9, range: [0.7, 1]}
  bytes_per_cycle_per_core: {estimate: 1905, range: [1024, 4096], source: as on TPU v4i}
  latency_cycles: {estimate: 100, range: [50, 200]}
dram:
  type: hbm2
  size: 32 GiB
  bandwidth: 1200 GB/s
  efficiency: {estimate: 0.85, range: [0.8, 0.95], source: as on TPU v6e}
  latency: {estimate: 220 ns, range: [150 ns, 500 ns], source: "its shortest kernels load, multiply and store in 1.1 us"}
links: {count: 6, bandwidth: 50 GB/s}
die_area: {value: 600 mm2, range: [510 mm2, 600 mm2], source: "the upper bound in Jouppi et al., ISCA 2023"}
tdp: {estimate: 300 W, range: [192 W, 350 W], source: the most that was measured is 192 W}
rent: {value: 1.45 USD/h, range: [0.43 USD/h, 1.45 USD/h], source: "Google Cloud's list for three years, recalled; the low end is the discount on tpu-v7x"}
rent_reserved: {value: true, source: likewise}
owner_volume: {estimate: 500000, range: [100000, 2000000], source: its maker publishes none}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: 4
  power: {estimate: 800 W, range: [400 W, 1700 W]}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
links.topology: {value: torus, source: Cloud TPU documentation}
links.domain: {value: 4096, source: Cloud TPU documentation}
core.emulated_fp64: {estimate: 25, range: [15, 50], source: XLA computes with pairs of fp32}
network.bandwidth: {estimate: 25 GB/s, range: [12.5 GB/s, 50 GB/s], source: its usual server}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 86 ns, range: [0.02 us, 1 us]}
core.matrix.efficiency: {fitted: 0.967, range: [0.7, 1]}
core.dma.setup_cycles: {fitted: 83.5, range: [8, 800]}
core.emulated_fp16_convert: {fitted: 19.2, range: [4, 40], source: integer instructions take the number apart}
calibrated: {gemm: fp16, source: docs/accuracy.md}
