# SGLang, on NVIDIA, AMD and TPU. It runs prompts first, and never beside decodes.
source: "its sources of 2025 and 2026"
include: [open-kernels, rocm-aiter, vllm-kernels, tensorrt-llm-kernels, deepep, pytorch, xla]
routines:
  - name: ragged paged attention
    for: attention_decode
    needs: {core.style: systolic}
    fitted_to_serving: true
    sizes: {least_rows: 8}
    schedule: {tile_kv: 1024, stages: 2, split_k: 1}
    code:
      dram: {fitted: 0.688, range: [0.2, 1]}
      start_cycles: {fitted: 10900, range: [500, 60000]}
      block_cycles: {fitted: 2630, range: [100, 10000]}

  - name: untuned experts with long blocks on AMD
    for: gemm_grouped
    needs: {core.isa: amdgpu}
    unless: {core.matrix.rate.fp4: 1}
    when: promotes
    fitted_to_serving: true
    before: {for: quantise, dtype: bf16, sizes: {m: ceil((batch * m + hot * hot_m) * k / 128), n: 128, of_blocks: 1}}
    schedule: {tile_m: [32, 64], tile_n: 128, tile_k: 128, stages: 2, warps: 4}
    code:
      dram: {fitted: 0.502, range: [0.25, 1]}
      products: {fitted: 0.15, range: [0.15, 1]}

server:
  # The host's times, by family of chips. On a TPU, XLA compiles every iteration into one program.
  - needs: {core.style: systolic}
    each_step: {fitted: 77.4 us, range: [10 us, 5 ms]}
    each_request: {fitted: 14.7 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 2 ms, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 20 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 3.02 us, range: [0.02 us, 10 us]}
    each_eager_launch: 0 us
    front_end: {estimate: 20 ms, range: [5 ms, 50 ms], source: as on GPUs}
    block_tokens: 128
    reserve: {estimate: 2 GiB, range: [1 GiB, 4 GiB], source: "recalled: it keeps 12% of the memory"}
    reserve_each_token: {estimate: 0.5 MiB, range: [0.2 MiB, 1.5 MiB], source: likewise}
    launch.command: "python3 -m sgl_jax.launch_server --model-path {model} --device tpu --tp-size {stage_chips}"
    launch.memory: implied
    launch.limits: "--chunked-prefill-size {all_chunks} --max-running-requests {all_requests} --mem-fraction-static {static_memory}"
  - needs: {core.isa: amdgpu, core.matrix.rate.fp4: 1}
    each_step: {fitted: 157 us, range: [10 us, 5 ms]}
    each_request: {fitted: 20.7 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 1.32 ms, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 41.5 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 305 ns, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 74.3 us, range: [3 us, 150 us]}
    front_end: {fitted: 48.1 ms, range: [2 ms, 100 ms]}
  - needs: {core.isa: amdgpu}
    each_step: {fitted: 218 us, range: [10 us, 5 ms]}
    each_request: {fitted: 4.37 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 2 ms, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 20 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 6.97 us, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 40 us, range: [3 us, 150 us]}
    front_end: {fitted: 14.3 ms, range: [2 ms, 100 ms]}
  - needs: {core.tensor_memory.size: 1 KiB}
    narrows_inputs: true
    side_stream_tokens: {estimate: 256, range: [64, 1024], source: "recalled: only batches in a graph"}
    launch_overlap: {fitted: 1.53 us, range: [0.05 us, 3 us]}
    each_step: {fitted: 1.25 ms, range: [10 us, 5 ms]}
    each_request: {fitted: 19.1 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 623 us, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 2.53 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 530 ns, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 85.9 us, range: [3 us, 150 us]}
    front_end: {fitted: 100 ms, range: [2 ms, 100 ms]}
  - each_step: {fitted: 222 us, range: [10 us, 5 ms]}
    each_request: {fitted: 25.8 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 3.58 ms, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 5.51 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 515 ns, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 78.3 us, range: [3 us, 150 us]}
    front_end: {fitted: 72.6 ms, range: [2 ms, 100 ms]}

  # Budgets, by the device's memory.
  - {needs: {dram.size: 160 GiB}, chunk_tokens: 16384}
  - {needs: {dram.size: 60 GiB}, chunk_tokens: 8192}
  - {needs: {dram.size: 35 GiB}, chunk_tokens: 4096}
  - {chunk_tokens: 2048}

  - most_requests: 4096
    mixes_phases: false
    admission: estimate
    balances_from: {estimate: 16, range: [16, 64], source: "its published deployments over several nodes do; its launch flags turn this on"}
    routing: round_robin
    overlaps_batches: true
    exchange_cores: {value: 20, source: "DeepEP's normal kernels"}
    exchange_on_cores: {estimate: 0.15, range: [0.05, 0.25], source: "recalled: DeepEP's low-latency kernels send and receive for 75 us of 490"}
    usable_memory: 1
    reserve: 1 GiB
    reserve_each_token: 1.5 MiB
    reserve_for_collectives: 1 GiB
    graph_requests: {value: 4096, source: "its launch flags raise the default of 8 to 512 to the plan's batch"}
    graph_step: 8
    graph_coarse_from: 256
    graph_coarse_step: 16
    fuses_quantising: true
    fused_all_reduce: {estimate: 4 MiB, range: [0.5 MiB, 64 MiB], source: "recalled: larger ones go through the collective library"}
    overlaps_scheduling: true
    front_end_each_token: {estimate: 2 us, range: [1 us, 5 us], source: a fast tokeniser on one core}
    each_arrival: {estimate: 0.5 ms, range: [0.2 ms, 2 ms], source: one Python process serves HTTP}

  - needs: {core.style: simt}
    launch:
      command: "python3 -m sglang.launch_server --model-path {model} --tp-size {stage_chips}"
      limits: "--chunked-prefill-size {all_chunks} --max-running-requests {all_requests} --cuda-graph-max-bs {requests} --mem-fraction-static {static_memory}"
      pipeline: "--pp-size {pipeline}"
      attention_dp: "--enable-dp-attention --dp-size {ranks}"
      expert_parallel: "--ep-size {expert}"
      redundant_experts: "--enable-eplb --ep-num-redundant-experts {redundant}"
      per_expert: --moe-a2a-backend deepep --deepep-mode auto
      per_node: --moe-a2a-backend deepep --deepep-mode normal
      hold_prompts: --enable-prefill-delayer
      two_batches: --enable-two-batch-overlap
      fp8_cache: --kv-cache-dtype fp8_e4m3
      own_draft: "--speculative-algorithm EAGLE --speculative-num-steps {draft_tokens} --speculative-eagle-topk 1 --speculative-num-draft-tokens {verified}"
      draft_model: "--speculative-algorithm STANDALONE --speculative-draft-model-path {draft} --speculative-num-steps {draft_tokens} --speculative-eagle-topk 1 --speculative-num-draft-tokens {verified}"
      prefill_pool: --disaggregation-mode prefill
      decode_pool: --disaggregation-mode decode
      memory: implied
      tensor_in_ranks: implied
      sliced_experts: implied
