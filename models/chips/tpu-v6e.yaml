about: Google TPU v6e
source: "Cloud TPU documentation, and tpu_info.py of JAX"
process: {value: 5 nm, source: "an estimate: Google publishes none"}
clock: {estimate: 1750 MHz, range: [1700 MHz, 1800 MHz], source: from its peak rate}
cores: 1
core:
  style: systolic
  matrix:
    count: {estimate: 4, range: [2, 4], source: "two are documented, but they would need 3.5 GHz to reach 918 TFLOP/s"}
    rows: 256
    cols: 256
    dataflow: {value: ws, source: "Jouppi et al., ISCA 2017, and Norrie et al., IEEE Micro 41(2), 2021"}
    rate:
      bf16: 1
      int8: 2
      int4: 4
      fp32: {estimate: 0.167, range: [0.1, 0.34], source: six passes in bf16}
    swap_operands: {value: true, source: "an estimate: either operand can be the stationary one"}
    shadow_weights: {value: true, source: "an estimate: as on TPU v1"}
    overlapped_drain: {value: true, source: "an estimate: passes follow one another without a gap"}
    partial_loads: {value: true, source: "an estimate: inferred from timings of TPU v6e"}
    weight_rows_per_cycle: {estimate: 2, range: [1, 4], source: inferred from timings}
  vector:
    source: tpu_info.py of JAX
    lanes: 128
    sublanes: 8
    alus: {estimate: 4, range: [2, 4], source: earlier TPUs have 2}
  issue:
    special: {estimate: 4, range: [2, 16]}
    shuffle: {estimate: 8, range: [4, 32]}
  latency:
    shuffle: {estimate: 64, range: [16, 150]}
  scratchpad:
    size: 128 MiB
    bytes_per_cycle: {estimate: 12288, range: [4096, 24576], source: as on TPU v5e}
  dma:
    load_bytes_per_cycle: {estimate: 4096, range: [1024, 4096], source: one register a cycle}
    store_bytes_per_cycle: {estimate: 2048, range: [512, 4096]}
    setup_cycles: {estimate: 16, range: [8, 150]}
    granule: {value: 512 B, source: "as on TPU v4i: Jouppi et al., ISCA 2021"}
on_chip:
  kind: {value: common, source: "an estimate: as on TPU v4i, for designs that add one"}
  usable: {estimate: 0.9, range: [0.7, 1]}
  bytes_per_cycle_per_core: {estimate: 2048, range: [1024, 4096], source: as on TPU v4i}
  latency_cycles: {estimate: 100, range: [50, 200]}
dram:
  type: {value: hbm3, source: "an estimate: as reported"}
  size: 32 GiB
  bandwidth: {value: 1638 GB/s, source: "two stacks at 6.4 Gb/s a pin; Cloud TPU documentation rounds it to 1640"}
links: {count: 4, bandwidth: 100 GB/s}
tdp: {estimate: 560 W, range: [300 W, 750 W], source: "4.7 times the peak of tpu-v5e, at 1.67 times its efficiency"}
rent: {value: 1.22 USD/h, range: [0.36 USD/h, 1.22 USD/h], source: "Google Cloud's list for three years; the low end is the discount on tpu-v7x"}
rent_reserved: {value: true, source: likewise}
owner_volume: {estimate: 500000, range: [100000, 2000000], source: its maker publishes none}
maturity.shipped: {fitted: 0.725, range: [0.3, 0.85], source: "docs/accuracy.md: its best engines against the mature software"}
host:
  chips: 8
  power: {estimate: 800 W, range: [400 W, 1700 W]}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
links.topology: {value: torus, source: Cloud TPU documentation}
links.domain: {value: 256, source: Cloud TPU documentation}
links.wrap: {estimate: 16, range: [4, 32], source: only a whole side of its pod closes}
core.emulated_fp64: {estimate: 25, range: [15, 50], source: XLA computes with pairs of fp32}
network.bandwidth: {value: 12.5 GB/s, source: "Cloud TPU documentation: its share of the host's ports"}

# From `tcosim calibrate`; docs/accuracy.md has the data and the errors.
launch: {fitted: 109 ns, range: [0.02 us, 1 us]}
core.matrix.efficiency: {fitted: 0.836, range: [0.7, 1]}
core.matrix.load_efficiency: {fitted: 0.963, range: [0.2, 1]}
core.lane_efficiency: {fitted: 0.768, range: [0.3, 1]}
core.sync_cycles: {fitted: 4.17, range: [2, 200]}
dram.efficiency: {fitted: 0.839, range: [0.6, 1]}
dram.latency: {fitted: 348 ns, range: [150 ns, 800 ns]}
calibrated: {gemm: bf16, prefill: bf16, serving: bf16, training: bf16, source: docs/accuracy.md}
