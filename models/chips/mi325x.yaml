about: "AMD Instinct MI325X: the dies of MI300X, with more and faster memory"
source: ROCm documentation
base: mi300x
dram: {type: hbm3e, size: 256 GiB, bandwidth: 6000 GB/s, stacks: {estimate: 8, range: [8, 8]}}
die_area: {estimate: 1725 mm2, range: [1600 mm2, 1850 mm2], source: as on mi300x}
tdp: 1000 W
price: {estimate: 17500 USD, range: [15000 USD, 20000 USD]}
