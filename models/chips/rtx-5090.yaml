about: NVIDIA GeForce RTX 5090
source: NVIDIA's RTX Blackwell whitepaper
base: rtx-pro-6000
clock: 2407 MHz
cores: 170
spare_cores: {estimate: 22, range: [0, 22], source: "recalled: 192 are made"}
core.matrix.rows: {value: 8, source: "derived from the datasheet: 256 multiply-adds a cycle in each core, with sums in fp32"}
core.matrix.rate: {tf32: 0.5, fp16: 1, bf16: 1, fp8: 2, int8: 4, fp4: 8}
on_chip.size: 96 MiB
dram: {size: 32 GiB, bandwidth: 1792 GB/s, visible: {estimate: 0.98, range: [0.97, 1], source: "its driver lists 32,607 MiB, of which CUDA sees a little less"}}
die_area: 750 mm2
tdp: 575 W
price: {estimate: 2000 USD, range: [2000 USD, 3500 USD], source: its list price}
