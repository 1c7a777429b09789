# vLLM, on NVIDIA and AMD.
source: "its settings of 2026, and its scheduler and router of September 2025"
include: [open-kernels, rocm-aiter, vllm-kernels, tensorrt-llm-kernels, deepep, pytorch]
routines:
  - name: FlashAttention 3 for one token in fp8
    for: attention_decode
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    unless: {core.tensor_memory.size: 1 KiB}
    fitted_to_serving: true
    persistent: true
    before: {for: gather, sizes: {m: batch, n: 2 * kv_heads * head_dim, entries: batch}}
    sizes: {least_rows: 64}
    schedule: {tile_kv: "min(128, 16384 / head_dim)", stages: 2, warps: 4}
    code:
      dram: {fitted: 0.475, range: [0.35, 1]}
      start_cycles: {estimate: 7600, range: [5000, 15000], source: as in 16 bits}
      block_cycles: {estimate: 3900, range: [2000, 8000], source: as in 16 bits}

  - name: Triton experts with decoded weights on AMD
    for: gemm_grouped
    needs: {core.isa: amdgpu}
    unless: {core.matrix.rate.fp4: 1}
    when: decodes
    fitted_to_serving: true
    schedule: {tile_m: [16, 32, 64, 128], tile_n: 128, tile_k: 128, stages: 2, warps: 4}
    code:
      dram: {fitted: 0.388, range: [0.2, 1]}
      vector: {fitted: 0.496, range: [0.15, 1]}
      start_cycles: {fitted: 3460, range: [1000, 40000]}

  - name: Triton GEMM in MX formats on AMD
    for: gemm_scaled
    dtypes: [fp4, fp6]
    needs: {core.isa: amdgpu}
    fitted_to_serving: true
    before: {for: quantise, dtype: bf16, sizes: {m: ceil(batch * m * k / 128), n: 128, of_blocks: 1}}
    schedule: {tile_m: [32, 128, 256], tile_n: [64, 128, 256], tile_k: 256, stages: 2, warps: 4, split_k: [1, 4]}
    code:
      dram: {fitted: 0.491, range: [0.25, 1]}
      products: {fitted: 0.497, range: [0.2, 1]}
      start_cycles: {fitted: 8530, range: [1000, 30000]}

server:
  # The host's times, by family of chips.
  - needs: {core.isa: amdgpu, core.matrix.rate.fp4: 1}
    each_step: {fitted: 361 us, range: [10 us, 5 ms]}
    each_request: {fitted: 16.2 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 389 us, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 6.18 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 1.47 us, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 27.9 us, range: [3 us, 150 us]}
    front_end: {fitted: 14.7 ms, range: [2 ms, 100 ms]}
  - needs: {core.isa: amdgpu}
    each_step: {fitted: 931 us, range: [10 us, 5 ms]}
    each_request: {fitted: 69.7 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 1.57 ms, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 24.5 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 1.03 us, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 12.6 us, range: [3 us, 150 us]}
    front_end: {fitted: 28.7 ms, range: [2 ms, 100 ms]}
  - needs: {core.tensor_memory.size: 1 KiB}
    narrows_inputs: true
    side_stream_tokens: {estimate: 256, range: [64, 1024], source: "recalled: only batches in a graph"}
    launch_overlap: {fitted: 832 ns, range: [0.05 us, 3 us]}
    each_step: {fitted: 11.5 us, range: [10 us, 5 ms]}
    each_request: {fitted: 17.1 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 306 us, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 2.74 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 1.01 us, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 24.9 us, range: [3 us, 150 us]}
    front_end: {fitted: 19.7 ms, range: [2 ms, 100 ms]}
  - each_step: {fitted: 11.9 us, range: [10 us, 5 ms]}
    each_request: {fitted: 33.6 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 1.45 ms, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 29.8 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 243 ns, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 10.2 us, range: [3 us, 150 us]}
    front_end: {fitted: 12.3 ms, range: [2 ms, 100 ms]}

  # Budgets, by the device's memory.
  - {needs: {dram.size: 160 GiB}, chunk_tokens: 16384, most_requests: 1024}
  - {needs: {dram.size: 70 GiB, core.matrix.instruction.asynchronous: true}, chunk_tokens: 8192, most_requests: 1024}
  - {needs: {dram.size: 81 GiB}, chunk_tokens: 8192, most_requests: 1024}
  - {chunk_tokens: 2048, most_requests: 256}

  - admission: prompt
    balances_from: {estimate: 16, range: [16, 64], source: "its published deployments over several nodes do; its launch flags turn this on"}
    routing: least_loaded
    overlaps_batches: true
    exchange_cores: {value: 20, source: "DeepEP's normal kernels"}
    exchange_on_cores: {estimate: 0.15, range: [0.05, 0.25], source: "recalled: DeepEP's low-latency kernels send and receive for 75 us of 490"}
    block_tokens: 16
    usable_memory: 0.92
    reserve: {estimate: 1.2 GiB, range: [0.5 GiB, 3 GiB], source: "what its counts of cached requests leave, beside activations"}
    reserve_for_collectives: {estimate: 2.1 GiB, range: [1 GiB, 3 GiB], source: "likewise, under tensor parallelism"}
    graph_requests: 512
    graph_tokens: 512
    graph_step: 8
    graph_coarse_from: 256
    graph_coarse_step: 16
    fuses_quantising: false
    fused_all_reduce: {estimate: 4 MiB, range: [0.5 MiB, 64 MiB], source: "recalled: larger ones go through the collective library"}
    overlaps_scheduling: true
    front_end_each_token: {fitted: 6.64 us, range: [1 us, 15 us]}
    each_arrival: {fitted: 1.58 ms, range: [0.2 ms, 10 ms]}

  - needs: {core.style: simt}
    launch:
      command: "vllm serve {model} --tensor-parallel-size {tensor}"
      limits: "--max-num-batched-tokens {chunk} --max-num-seqs {requests} --max-model-len {context} --gpu-memory-utilization {memory}"
      pipeline: "--pipeline-parallel-size {pipeline}"
      attention_dp: "--data-parallel-size {ranks}"
      expert_parallel: --enable-expert-parallel
      redundant_experts: "--enable-eplb --eplb-config.num_redundant_experts {redundant}"
      per_expert: --all2all-backend deepep_low_latency
      per_node: --all2all-backend deepep_high_throughput
      two_batches: --enable-dbo
      fp8_cache: --kv-cache-dtype fp8
      own_draft: "--speculative-config.method mtp --speculative-config.num_speculative_tokens {draft_tokens}"
      draft_model: "--speculative-config.model {draft} --speculative-config.num_speculative_tokens {draft_tokens}"
      prefill_pool: --kv-transfer-config.kv_connector NixlConnector --kv-transfer-config.kv_role kv_producer
      decode_pool: --kv-transfer-config.kv_connector NixlConnector --kv-transfer-config.kv_role kv_consumer
      memory: implied
      tensor_in_ranks: implied
