# Llama 3 8B on bought GPUs, or on a chip that one could build.
name: Buy or build
workloads:
  - model: llama-3-8b
    task: serve
    prompt_tokens: 1024
    output_tokens: 256
    slo: {ttft: 2 s, tpot: 50 ms}
designs:
  - chip: h100-sxm5
  - chip: a100-sxm4-80gb
  - chip: tpu-v5e
  - chip: tpu-v5e
    name: own-systolic
    set: {volume: 100000, dram: {type: hbm3e, size: 72 GiB}, network.bandwidth: 25 GB/s}
    vary:
      core.matrix.count: [8, 16, 32]
      core.scratchpad.size: [32 MiB, 128 MiB]
      dram.bandwidth: {from: 2.4 TB/s, to: 4.8 TB/s, step: 1.2 TB/s}
  - chip: h100-sxm5
    name: own-simt
    set:  # memory, links and host as for own-systolic
      volume: 100000
      dram: {type: hbm3e, size: 72 GiB}
      links: {count: 4, bandwidth: 50 GB/s, topology: torus}
      network.bandwidth: 25 GB/s
      host: {price: 12000 USD, power: 1200 W}
    vary:
      dram.bandwidth: [2400 GB/s, 3600 GB/s, 4800 GB/s]
datacenter: hyperscale
uncertainty: {samples: 1000, seed: 1}
