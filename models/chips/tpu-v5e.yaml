about: Google TPU v5e
constants_from: {value: tpu-v6e, source: its nearest measured relative}
process: {value: 5 nm, source: "an estimate: Google publishes none, and reports say 5 nm or 7 nm"}
clock: {value: 1500 MHz, source: "How to Scale Your Model (jax-ml/scaling-book), 2025"}
cores: {value: 1, source: Cloud TPU documentation}
core:
  source: Cloud TPU documentation, and tpu_info.py of JAX
  style: systolic
  matrix:
    count: 4
    rows: 128
    cols: 128
    dataflow: {value: ws, source: "Norrie et al., IEEE Micro 41(2), 2021"}
    rate:
      bf16: 1
      int8: 2
      int4: 4
      fp32: {estimate: 0.167, range: [0.1, 0.34], source: six passes in bf16}
    swap_operands: {value: true, source: "as on earlier TPUs: Norrie et al., IEEE Micro 41(2), 2021"}
    shadow_weights: {value: true, source: "as on TPU v1: Jouppi et al., ISCA 2017"}
    overlapped_drain: {value: true, source: "as on earlier TPUs: Jouppi et al., CACM 63(7), 2020"}
    partial_loads: {value: true, source: "an estimate: inferred from timings of TPU v6e"}
    weight_rows_per_cycle: {estimate: 1, range: [0.5, 2]}
  vector:
    lanes: 128
    sublanes: 8
    alus: {estimate: 4, range: [2, 4], source: earlier TPUs have 2}
  scratchpad:
    size: 128 MiB
    bytes_per_cycle: {value: 12288, source: "derived from How to Scale Your Model: about 22 times the HBM's bandwidth"}
  dma:
    granule: {value: 512 B, source: "as on TPU v4i: Jouppi et al., ISCA 2021"}
  issue:
    fp32: {value: 1, source: "Jouppi et al., CACM 63(7), 2020"}
    fp16: {estimate: 1, range: [0.5, 2], source: 16-bit elements take whole lanes}
    int_add: {estimate: 1, range: [1, 2]}
    int_mul: {estimate: 4, range: [2, 8]}
    special: {estimate: 4, range: [2, 16], source: one unit beside the ALUs}
    convert: {estimate: 1, range: [0.5, 4]}
    shuffle: {estimate: 8, range: [4, 32], source: the transpose and reduction unit}
  latency:
    fp32: {estimate: 2, range: [1, 4]}
    fp16: {estimate: 2, range: [1, 4]}
    int_add: {estimate: 1, range: [1, 2]}
    int_mul: {estimate: 4, range: [2, 8]}
    special: {estimate: 10, range: [5, 20]}
    convert: {estimate: 2, range: [1, 4]}
    shuffle: {estimate: 64, range: [16, 150]}
on_chip:
  size: {value: 0 MiB, source: tpu_info.py of JAX}
  # This applies only to designs that add such a memory.
  kind: {value: common, source: "as on TPU v4i: Jouppi et al., ISCA 2021"}
dram:
  source: Cloud TPU documentation
  type: {value: hbm2e, source: "an estimate: two stacks at 3.2 Gb/s a pin, past HBM2's 2.4; the documentation says HBM2"}
  size: 16 GiB
  bandwidth: 820 GB/s
links: {count: 4, bandwidth: 50 GB/s, source: Cloud TPU documentation}
die_area: {estimate: 325 mm2, range: [280 mm2, 380 mm2]}
tdp: {estimate: 200 W, range: [150 W, 300 W]}
rent: {value: 0.54 USD/h, range: [0.16 USD/h, 0.54 USD/h], source: "Google Cloud's list for three years; the low end is the discount on tpu-v7x"}
rent_reserved: {value: true, source: likewise}
owner_volume: {estimate: 500000, range: [100000, 2000000], source: Google publishes none}
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {value: 8, source: Cloud TPU documentation}
  power: {estimate: 1200 W, range: [800 W, 1700 W], source: earlier TPUs have 100 to 210 W for each chip}
  price: {estimate: 12000 USD, range: [8000 USD, 15000 USD]}
core.dma.load_bytes_per_cycle: {estimate: 4096, range: [2048, 8192], source: as on tpu-v6e}
core.dma.store_bytes_per_cycle: {estimate: 2048, range: [1024, 4096], source: as on tpu-v6e}
on_chip.bytes_per_cycle_per_core: {estimate: 2048, range: [1024, 4096], source: as on tpu-v6e}
links.topology: {value: torus, source: Cloud TPU documentation}
links.domain: {value: 256, source: Cloud TPU documentation}
links.wrap: {estimate: 16, range: [4, 32], source: only a whole side of its pod closes}
core.emulated_fp64: {estimate: 25, range: [15, 50], source: XLA computes with pairs of fp32}
network.bandwidth: {value: 3.125 GB/s, source: "Cloud TPU documentation: its share of the host's ports"}
