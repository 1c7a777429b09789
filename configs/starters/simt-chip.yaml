# A SIMT chip, described from nothing. To change a known one instead, start with `base: h100-sxm5`.
# `tcosim cost --chip THIS-FILE` prices it, and `tcosim inspect THIS-FILE` shows every key.
version: 1
process: 5 nm
clock: 1.6 GHz
cores: 96
spare_cores: 8                   # made but switched off, which raises the yield
constants_from: a100-sxm4-80gb   # the efficiencies and latencies that were measured on a relative

core:
  style: simt
  schedulers: 4
  lanes: 16                      # of each scheduler
  warp_size: 32
  max_warps: 64
  registers: {size: 256 KiB, per_thread: 255}
  matrix:
    count: 4                     # units in each core, each of rows x cols cells
    rows: 16
    cols: 16
    rate: {bf16: 1, fp16: 1, int8: 2}  # multiply-adds of each cell in a cycle
    instruction: {m: 16, n: 8, k: 16}
  scratchpad: {size: 192 KiB, bytes_per_cycle: 128}
  dma: {load_bytes_per_cycle: 64, store_bytes_per_cycle: 32}

on_chip: {kind: cache, size: 48 MiB, bytes_per_cycle_per_core: 48}
dram: {type: hbm3e, size: 72 GiB, bandwidth: 2400 GB/s}
links: {count: 6, bandwidth: 50 GB/s, topology: switch}  # each link, one way
host: {chips: 8, price: 12000 USD, power: 1200 W}

volume: 100000                   # so many are built, and share the NRE; or `price: 9000 USD` if it is bought
# maturity: {share: 0.5, gain: 0.5, ceiling: 0.85}      # how near to perfect code its software gets
