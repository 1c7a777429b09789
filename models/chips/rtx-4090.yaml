about: NVIDIA GeForce RTX 4090
source: NVIDIA's Ada whitepaper, as recalled
base: l40s
clock: 2520 MHz
cores: 128
spare_cores: {estimate: 16, range: [0, 16], source: "recalled: 144 are made"}
core.matrix.rows: {value: 8, source: "derived from the datasheet: 256 multiply-adds a cycle in each core, with sums in fp32"}
core.matrix.rate.int8: 4
on_chip.size: 72 MiB
dram: {size: 24 GiB, bandwidth: 1008 GB/s, visible: {estimate: 0.98, range: [0.97, 1], source: "its driver lists 24,564 MiB, of which CUDA sees a little less"}}
die_area: 609 mm2
tdp: 450 W
price: {estimate: 1600 USD, range: [1600 USD, 2500 USD], source: its list price}
