# A fleet for Llama 3 8B: bought, rented, or built and waited for.
name: Build, buy or rent a fleet
workloads:
  - model: llama-3-8b
    slo: {ttft: 2 s, tpot: 50 ms}
designs:
  - chip: h100-sxm5
  - chip: h100-sxm5
    name: rented-h100
    set:
      rent: {estimate: 2.5 USD/h, range: [1.8 USD/h, 4 USD/h], source: on demand}
  - chip: tpu-v5e
    name: own-systolic
    set:
      core.matrix.count: 32
      dram: {type: hbm3e, size: 72 GiB, bandwidth: 3600 GB/s}
demand: {rate: 1e8 tokens/s, peak: 1.5}
timeline:
  lead_time: {estimate: 24 months, range: [18 months, 36 months]}
  respin: {chance: 0.3, delay: 6 months}
  bought_gain: {estimate: 0.3, range: [0.15, 0.5]}
uncertainty: {samples: 1000, seed: 1}
