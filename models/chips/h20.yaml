about: "NVIDIA H20: the die of H100 with a seventh of its matmul rate, and more memory"
source: "Published listings, and alibaba/InferSim"
base: h100-sxm5
clock: {value: 1853 MHz, source: derived from the listed 148 TFLOP/s; the boost clock is 1980 MHz}
cores: 78
spare_cores: {value: 66, source: "NVIDIA Hopper whitepaper: the die has 144"}
core.matrix.rows: {value: 16, source: "derived: 512 16-bit multiply-adds a cycle in each core"}
core.matrix.cols: {value: 8, source: likewise}
core.matrix.rate.fp64: {estimate: 0.007, range: [0.005, 0.01], source: "recalled: 1 TFLOP/s"}
core.issue.fp64: {estimate: 32, range: [32, 64], source: likewise}
on_chip.size: {estimate: 60 MiB, range: [50 MiB, 60 MiB]}
on_chip.bytes_per_cycle_per_core: {estimate: 64, range: [42, 72], source: "the cache of H100, for fewer cores"}
dram: {size: 96 GiB, bandwidth: 4000 GB/s, stacks: {estimate: 6, range: [5, 6]}}
network.bandwidth: {estimate: 25 GB/s, range: [25 GB/s, 50 GB/s], source: its usual server}
die_area: 814 mm2
tdp: 500 W
price: {estimate: 12000 USD, range: [10000 USD, 13000 USD]}
