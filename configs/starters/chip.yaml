# A systolic chip, described from nothing. To change a known one instead, start with `base: tpu-v5e`.
# `tcosim cost --chip THIS-FILE` prices it, and `tcosim inspect THIS-FILE` shows every key.
version: 1
process: 5 nm
clock: 1.2 GHz
cores: 2
constants_from: tpu-v6e          # the efficiencies and latencies that were measured on a relative

core:
  style: systolic
  matrix:
    count: 4                     # arrays in each core
    rows: 128
    cols: 128
    dataflow: ws                 # weights stay in the cells; or os, or is
    rate: {bf16: 1, int8: 2}     # multiply-adds of each cell in a cycle; add fp8: 2 for that type
    shadow_weights: true         # the next weights load while these work
    overlapped_drain: true
  vector: {lanes: 128, sublanes: 8, alus: 4}
  scratchpad: {size: 32 MiB, bytes_per_cycle: 8192}
  dma: {load_bytes_per_cycle: 2048, store_bytes_per_cycle: 1024}

dram: {type: hbm3e, size: 72 GiB, bandwidth: 2400 GB/s}
links: {count: 4, bandwidth: 50 GB/s, topology: torus}  # each link, one way
host: {chips: 8, price: 12000 USD, power: 1200 W}

volume: 100000                   # so many are built, and share the NRE; or `price: 9000 USD` if it is bought
# maturity: {share: 0.5, gain: 0.5, ceiling: 0.85}      # how near to perfect code its software gets
