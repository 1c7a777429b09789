about: AWS Trainium3
source: AWS Neuron documentation
base: trainium2
process: {value: 3 nm, source: "SemiAnalysis: two dies in N3P"}
core.matrix.rate: {fp8: 4, fp4: 4}
core.matrix.least_scale_block: 32
core.vector.alus: {estimate: 3, range: [2, 3], source: "its vector and scalar engines take 768 16-bit elements at half the clock"}
core.issue.special: {estimate: 3, range: [2, 8], source: its vector engine has exponentials}
core.scratchpad.size: {value: 34 MiB, source: "AWS Neuron documentation: 32 MiB, and 2 MiB of accumulators"}
core.scratchpad.bytes_per_cycle: {estimate: 4096, range: [2048, 8192]}
core.dma.load_bytes_per_cycle: {estimate: 384, range: [256, 512]}
core.dma.store_bytes_per_cycle: {estimate: 384, range: [256, 512]}
dram: {type: hbm3e, size: 144 GiB, bandwidth: 4900 GB/s, stacks: 4}
links:
  bandwidth: {estimate: 256 GB/s, range: [88 GB/s, 320 GB/s], source: "published totals run from 704 to 2560 GB/s, both ways"}
  topology: switch
  domain: {value: 64, source: "AWS: 64 chips, or 144 in two tiers"}
  latency: {estimate: 1.5 us, range: [1 us, 3 us], source: through PCIe switches}
network.bandwidth: {value: 25 GB/s, source: derived from a server's total}
die_area: {estimate: 1400 mm2, range: [900 mm2, 1600 mm2]}
tdp: {estimate: 800 W, range: [600 W, 1000 W]}
rent: {estimate: 3.5 USD/h, range: [1 USD/h, 4.5 USD/h], source: "AWS lists none, so it is scaled from trainium2"}
owner_volume: {estimate: 1000000, range: [200000, 3000000], source: its maker publishes none}
core.matrix.sparse: {value: true, source: "AWS Neuron documentation"}
