about: "Tenstorrent Wormhole n150: 72 small cores on a mesh"
source: "Tenstorrent's product pages and ISA documentation"
process: {value: 16 nm, source: "an estimate: the nearest node to its 12 nm"}
clock: 1 GHz
launch: {estimate: 3 us, range: [1 us, 8 us], source: a recorded trace starts each kernel on all cores}
cores: 72
spare_cores: 8
core:
  style: systolic
  matrix:
    count: {estimate: 2, range: [1, 8], source: "2,048 multiply-adds a cycle, on tiles of 32 x 32"}
    rows: 32
    cols: 32
    dataflow: {value: ws, source: "an estimate: one operand is held while the other passes"}
    # At full fidelity. Half of it, which drops some bits of one operand, doubles bf16's rate.
    rate: {fp8: 1, int8: 0.25, fp16: 0.25, bf16: 0.25}
    weight_rows_per_cycle: {estimate: 1, range: [1, 2], source: what an unpacker moves}
    swap_operands: {value: true, source: "an estimate: either operand can be the held one"}
    shadow_weights: {value: true, source: its operand registers have two banks}
    overlapped_drain: {value: true, source: its sums have two halves}
    narrows_results: {value: true, source: its packers convert}
    efficiency: {estimate: 0.82, range: [0.6, 1], source: "docs/chips.md: chosen to match its maker's GEMMs at full fidelity"}
  vector: {lanes: 32, sublanes: 1, alus: 1}
  scratchpad:
    size: 1464 KiB
    bytes_per_cycle: {value: 256, source: "Tenstorrent's ISA documentation: 16 banks of 16 bytes"}
    banks: 16
  dma: {load_bytes_per_cycle: 64, store_bytes_per_cycle: 64, granule: 32 B}
mesh:
  bytes_per_cycle: {value: 32, source: "Tenstorrent's ISA documentation: two tori, which run opposite ways"}
  hop_cycles: 9
dram: {type: gddr6, size: 12 GiB, bandwidth: 288 GB/s}
links: {count: 2, bandwidth: 25 GB/s, topology: ring}
die_area: {estimate: 670 mm2, range: [600 mm2, 700 mm2], source: recalled}
tdp: 160 W
price: 1099 USD
maturity.shipped: {value: 0.85, source: "docs/money.md: the mature software, with no residual"}
host:
  chips: {estimate: 8, range: [1, 8]}
  power: {estimate: 800 W, range: [400 W, 1700 W]}
  price: {estimate: 10000 USD, range: [5000 USD, 15000 USD]}
network.bandwidth: {estimate: 3 GB/s, range: [1 GB/s, 12.5 GB/s], source: its share of the host's ports}
