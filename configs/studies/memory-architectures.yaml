# HBM, SRAM only, stacked DRAM or LPDDR: which serves Llama 3.1 70B for least, from 30 to 1,000 tokens/s for each user?
name: Four memory architectures, by each user's speed
workloads:
  - model: llama-3.1-70b
    dtype: fp8
    kv_dtype: fp8
    prompt_tokens: 1024
    output_tokens: 1024
    arrivals: closed
    slo: {ttft: 2 s}
    max_chips: 1024
vary:
  workload.slo.tokens_per_s: [30, 100, 300, 1000]
designs:
  # All four have the same process, volume, software, links and host. Each has the cores that suit its memory.
  - chip: tpu-v6e
    name: hbm
    set:
      process: 3 nm
      volume: 500000
      maturity.share: 0.85
      core.matrix.rate: &types {fp8: 2, int8: 0, int4: 0}
      core.scratchpad.size: 32 MiB
      links: &links {count: 6, latency: 0.5 us, topology: switch, domain: 64}
      network.bandwidth: 12.5 GB/s
      host.chips: 16
      dram: {type: hbm4, size: 144 GiB, bandwidth: 8 TB/s}
      cores: 2
  - chip: tpu-v6e
    name: sram
    set:
      process: 3 nm
      volume: 500000
      maturity.share: 0.85
      core.matrix.rate: *types
      core.scratchpad.size: 32 MiB
      links: *links
      network.bandwidth: 12.5 GB/s
      host.chips: 16
      dram.size: 0 B
      on_chip: {size: 768 MiB, bytes_per_cycle_per_core: 16384}
      core: {matrix.weight_rows_per_cycle: 8, dma.load_bytes_per_cycle: 16384, scratchpad.bytes_per_cycle: 32768}
  - chip: tpu-v6e
    name: stacked
    set:
      process: 3 nm
      volume: 500000
      maturity.share: 0.85
      core.matrix.rate: *types
      core.scratchpad.size: 32 MiB
      links: *links
      network.bandwidth: 12.5 GB/s
      host.chips: 16
      dram: {type: stacked-dram, size: 32 GiB, bandwidth: 16 TB/s, latency: 150 ns}
      core: {matrix.weight_rows_per_cycle: 8, dma.load_bytes_per_cycle: 12288, scratchpad.bytes_per_cycle: 24576}
  - chip: tpu-v6e
    name: lpddr
    set:
      process: 3 nm
      volume: 500000
      maturity.share: 0.85
      core.matrix.rate: *types
      core.scratchpad.size: 32 MiB
      links: *links
      network.bandwidth: 12.5 GB/s
      host.chips: 16
      dram: {type: lpddr5x, size: 96 GiB, bandwidth: 920 GB/s}
      core.matrix.count: 1
