# A chip with no DRAM. Weights and the KV cache live in SRAM, so a model spreads over many chips.
# `tcosim cost --chip THIS-FILE` prices it, and `tcosim inspect THIS-FILE` shows every key.
version: 1
process: 5 nm
clock: 1.2 GHz
launch: 0.05 us                  # one compiled program runs the whole pass
cores: 1

core:
  style: systolic
  matrix:
    count: 8
    rows: 128
    cols: 128
    dataflow: ws
    rate: {bf16: 1, fp8: 2, int8: 2}
    weight_rows_per_cycle: 8     # at a small batch, loading weights into the arrays sets the speed
    shadow_weights: true
    overlapped_drain: true
  vector: {lanes: 128, sublanes: 8, alus: 4}
  scratchpad: {size: 8 MiB, bytes_per_cycle: 32768}
  dma: {load_bytes_per_cycle: 16384, store_bytes_per_cycle: 2048}

dram.size: 0 B                   # none, so every tensor lives in `on_chip`
on_chip: {size: 448 MiB, bytes_per_cycle_per_core: 16384, latency_cycles: 60}

links: {count: 6, bandwidth: 100 GB/s, latency: 0.5 us, topology: torus, domain: 4096}  # each link, one way
network.bandwidth: 3 GB/s
host: {chips: 16, price: 12000 USD, power: 1200 W}

volume: 500000                   # so many are built, and share the NRE
