# DeepSeek-V3 on chips that can be had today, or on one that takes two years to build; the default.
name: A frontier MoE model, on chips to buy, rent or build
workloads:
  - model: deepseek-v3
    formats: [fp8, nvfp4]
    kv_dtype: fp8
    prompt_tokens: 1024
    output_tokens: 1024
    slo: {ttft: 5 s, tokens_per_s: 50}
    max_chips: 72
designs:
  - gb200
  - b200
  - mi355x
  - tpu-v7x
  # Both designs of one's own have the same process, memory, formats and volume, and GB200's links, NIC, host and launch time.
  - chip: tpu-v7x
    name: own-systolic
    set: &equal_terms
      process: 3 nm
      volume: 200000
      dram.type: hbm4
      links: {count: 18, domain: 72, topology: switch, reduce_in_switch: true, latency: 1.38 us, efficiency: 0.785, setup: 5.58 us}
      network.bandwidth: 50 GB/s
      host: {chips: 4, power: 1870 W, price: 27000 USD}
      launch: 1.5 us
      core.matrix.rate.fp4: 4
    vary: &choices
      dram.bandwidth: [8 TB/s, 16 TB/s]
      dram.size: [144 GiB, 288 GiB]
      links.bandwidth: [25 GB/s, 50 GB/s]
  - chip: gb200
    name: own-simt
    set: *equal_terms
    vary: *choices
timeline:
  lead_time: {estimate: 24 months, range: [18 months, 36 months]}
  respin: {chance: 0.3, delay: 6 months}
  bought_gain: {estimate: 0.3, range: [0.15, 0.5]}
uncertainty: {samples: 1000, seed: 1}
