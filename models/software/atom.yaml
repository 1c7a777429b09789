# AMD's ATOM: a small engine on AITER's kernels, which runs prompts first.
source: "recalled from ROCm/ATOM"
include: [open-kernels, rocm-aiter, vllm-kernels, pytorch]
server:
  - chunk_tokens: 16384
    most_requests: 512
    mixes_phases: false
    splits_prompts: false
    admission: prompt
    block_tokens: 16
    caches_prefixes: false
    usable_memory: 0.9
    reserve: {estimate: 1.2 GiB, range: [0.5 GiB, 3 GiB], source: "as in vLLM"}
    reserve_for_collectives: {estimate: 2.1 GiB, range: [1 GiB, 3 GiB], source: "as in vLLM"}
    graph_requests: 512
    graph_step: 8
    graph_coarse_from: 16
    graph_coarse_step: 16
    fuses_quantising: true
    fused_all_reduce: {estimate: 4 MiB, range: [0.5 MiB, 64 MiB], source: "recalled: larger ones go through the collective library"}
    each_step: {fitted: 10 us, range: [10 us, 5 ms]}
    each_request: {fitted: 249 ns, range: [0.2 us, 100 us]}
    each_kernel: {fitted: 1.39 us, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 31.7 us, range: [3 us, 150 us]}
    front_end: {fitted: 8.28 ms, range: [2 ms, 100 ms]}
    overlaps_scheduling: true
    scheduling: {estimate: 1.5 ms, range: [0.5 ms, 4 ms], source: "overlapping it saved 3 ms a step in SGLang (LMSYS, July 2025)"}
    scheduling_each_request: {estimate: 10 us, range: [3 us, 30 us], source: a pass of Python over each request}
    front_end_each_token: {estimate: 2 us, range: [1 us, 5 us], source: a fast tokeniser on one core}
    each_arrival: {estimate: 0.5 ms, range: [0.2 ms, 2 ms], source: one Python process serves HTTP}

  - needs: {core.isa: amdgpu}
    launch:
      command: "python3 -m atom.entrypoints.openai_server --model {model} -tp {stage_chips}"
      limits: "--max-num-batched-tokens {chunk} --max-num-seqs {requests} --max-model-len {context} --gpu-memory-utilization {memory}"
      attention_dp: --enable-dp-attention
      expert_parallel: --enable-expert-parallel
      fp8_cache: --kv_cache_dtype fp8
      own_draft: "--method mtp --num-speculative-tokens {draft_tokens}"
      memory: implied
