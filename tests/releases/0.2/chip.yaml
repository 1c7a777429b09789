version: 1
name: wide
base: tpu-v5e
volume: 200000
core.matrix.count: 8
dram: {type: hbm3, stacks: 2, bandwidth: {estimate: 1600 GB/s, range: [1400 GB/s, 1800 GB/s]}}
links.setup: 2 us
