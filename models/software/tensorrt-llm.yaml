# NVIDIA's TensorRT-LLM.
source: "its reference, its sources and its technical blogs"
include: [open-kernels, tensorrt-llm-kernels, pytorch]
collectives:
  - name: one-sided dispatch
    for: dispatch
    algorithm: per_rank
    scope: domain
    bytes_per_cycle: {fitted: 254, range: [100, 1000]}
    handshake: {fitted: 9.11 us, range: [2 us, 30 us]}
  - name: one-sided combine, in fp8 for experts in fp4
    for: combine
    algorithm: per_rank
    scope: domain
    dtypes: fp4
    bits: 8
    payload: {fitted: 0.397, range: [0.2, 1]}
    handshake: &combine {fitted: 11 us, range: [2 us, 30 us]}
  - name: one-sided combine
    for: combine
    algorithm: per_rank
    scope: domain
    dtypes: [fp16, bf16, fp8, fp6]
    bits: 16
    bytes_per_cycle: {fitted: 226, range: [100, 1000]}
    handshake: *combine
  - name: dispatch and combine between nodes
    for: [dispatch, combine]
    algorithm: gather
    scope: network
  - name: fused all-reduce, one stage
    for: all_reduce
    algorithm: one_shot
    scope: domain
    fitted_to_serving: true
    most_bytes: {value: 8 MiB, source: "recalled from its sources"}
    payload: {fitted: 0.812, range: [0.3, 1]}
    trips: {fitted: 1, range: [1, 8]}

server:
  # The host's times, by family of chips.
  - needs: {core.tensor_memory.size: 1 KiB}
    narrows_inputs: true
    side_stream_tokens: {estimate: 256, range: [64, 1024], source: "recalled: only batches in a graph"}
    launch_overlap: {fitted: 1.12 us, range: [0.05 us, 3 us]}
    each_step: {fitted: 408 us, range: [10 us, 5 ms]}
    each_request: {fitted: 661 ns, range: [0.2 us, 100 us]}
    scheduling: {fitted: 1.21 ms, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 18.8 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 260 ns, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 49.7 us, range: [3 us, 150 us]}
    front_end: {fitted: 30.8 ms, range: [2 ms, 100 ms]}
    front_end_each_token: {fitted: 2.47 us, range: [1 us, 15 us]}
    each_arrival: {fitted: 3.19 ms, range: [0.2 ms, 10 ms]}
  - each_step: {fitted: 746 us, range: [10 us, 5 ms]}
    each_request: {fitted: 18.3 us, range: [0.2 us, 100 us]}
    scheduling: {fitted: 1.14 ms, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 25.3 us, range: [2 us, 150 us]}
    each_kernel: {fitted: 581 ns, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 42.6 us, range: [3 us, 150 us]}
    front_end: {fitted: 7.21 ms, range: [2 ms, 100 ms]}
    front_end_each_token: {fitted: 6.38 us, range: [1 us, 15 us]}
    each_arrival: {fitted: 7.16 ms, range: [0.2 ms, 10 ms]}

  - chunk_tokens: 8192
    most_requests: 2048
    splits_prompts: false
    admission: whole_answer
    balances_from: {estimate: 16, range: [16, 64], source: "its published deployments over several nodes do; its launch flags turn this on"}
    routing: least_loaded
    hold_prompts: {value: 50, source: "its blog on balancing data-parallel attention; its launch flags turn this on"}
    block_tokens: 32
    usable_memory: 1
    cache_share: 0.9
    reserve: {estimate: 1.5 GiB, range: [0.5 GiB, 3 GiB], source: "its graphs take 10 MB each, and its workspaces are like vLLM's"}
    reserve_for_collectives: {estimate: 2.1 GiB, range: [1 GiB, 3 GiB], source: "as in vLLM"}
    graph_requests: {value: 2048, source: "its launch flags raise the default of 128 to the plan's batch"}
    graph_step: 8
    graph_coarse_from: 128
    graph_coarse_step: 64
    attention_rotates: true
    fuses_quantising: true
    fused_all_reduce: {estimate: 4 MiB, range: [0.5 MiB, 64 MiB], source: "recalled: larger ones go through the collective library"}
    overlaps_scheduling: true

  - needs: {core.style: simt}
    unless: {core.isa: amdgpu}
    launch:
      command: "trtllm-serve {model} --tp_size {stage_chips} --max_num_tokens {chunk} --max_batch_size {requests} --max_seq_len {context}"
      limits: "enable_chunked_prefill: true, cuda_graph_config: {enable_padding: true, max_batch_size: {requests}}"
      pipeline: "--pp_size {pipeline}"
      attention_dp: "enable_attention_dp: true"
      expert_parallel: "--ep_size {expert}"
      redundant_experts: "moe_config: {load_balancer: {num_slots: {slots}, layer_updates_per_iter: 1}}"
      hold_prompts: "attention_dp_config: {enable_balance: true, timeout_iters: {hold}}"
      fp8_cache: "kv_cache_config: {dtype: fp8}"
      own_draft: "speculative_config: {decoding_type: MTP, num_nextn_predict_layers: {draft_tokens}}"
      prefill_pool: &transceiver "cache_transceiver_config: {backend: DEFAULT}"
      decode_pool: *transceiver
      options: "--extra_llm_api_options <(echo '{{options}}')"
      sliced_experts: implied
