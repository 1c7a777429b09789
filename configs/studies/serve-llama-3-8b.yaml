# Llama 3 8B on bought GPUs, or on a chip that one could build; the default.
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
    set: {dram.type: hbm3e, volume: 100000}
    vary:
      core.matrix.count: [4, 8, 16]
      dram.size: [48 GiB, 96 GiB]
      dram.bandwidth: [1200 GB/s, 2400 GB/s, 4800 GB/s]
  - chip: h100-sxm5
    name: own-simt
    set: {dram.type: hbm3e, dram.size: 96 GiB, links.count: 4, volume: 100000}
    vary:
      dram.bandwidth: [2400 GB/s, 4800 GB/s]
datacenter: hyperscale
