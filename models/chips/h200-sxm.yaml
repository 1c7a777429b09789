about: "NVIDIA H200 SXM: the die of H100, with more and faster memory"
source: "Bekman, Machine Learning Engineering, 2026"
base: h100-sxm5
dram: {type: hbm3e, size: 141 GiB, bandwidth: 4800 GB/s}
dram.stacks: {value: 6, source: "an estimate: a bus of 6,144 bits, as recalled"}
die_area: 814 mm2
tdp: 700 W
price: {estimate: 32500 USD, range: [30000 USD, 35000 USD], source: when it was current}
calibrated: {serving: bf16 fp8, source: docs/accuracy.md}
