# The default: what the best engines reach once they have matured, the same on every chip. Kernels get their best schedules.
source: "docs/accuracy.md: fitted so that shipping chips match their best measured engines"
maturity: 0.85
include: [open-kernels, deepep]
routines:
  # With no DRAM and no cache, every access takes a known time, so a compiler schedules whole passes to the cycle.
  - name: static schedule
    for: any
    unless: &has_dram {dram.size: 1 B}
    exclusive: true
    code:
      products: {estimate: 0.85, range: [0.5, 1], source: as mature software on other chips}
      dram: {estimate: 0.85, range: [0.5, 1], source: likewise}
  - name: attention's gradients
    for: attention_backward
    code:
      products: {estimate: 0.8, range: [0.5, 1], source: as in megatron-core}
  - name: GEMM in MXFP8
    for: gemm_scaled
    dtypes: fp8
    when: block < 128
    code:
      products: {estimate: 0.61, range: [0.25, 1], source: as in megatron-core}
  - name: GEMM with block scales
    for: gemm_scaled
    dtypes: [fp4, fp6]
    fitted_to_serving: true
    code:
      products: {fitted: 0.6, range: [0.25, 1]}
      dram: {fitted: 0.5, range: [0.4, 1]}
      start_cycles: {fitted: 4940, range: [300, 60000]}
  - name: GEMM with long blocks
    for: gemm_scaled
    dtypes: fp8
    fitted_to_serving: true
    code:
      products: {fitted: 0.387, range: [0.25, 1]}
      dram: {fitted: 0.8, range: [0.4, 1]}
      start_cycles: {fitted: 1030, range: [300, 60000]}
  - name: GEMM in 16 bits or more
    for: gemm
    dtypes: [fp16, bf16, tf32, fp32, fp64]
    source: "cuBLAS's and XLA's fits to their tables of GEMMs"
    code: &wide
      products: {estimate: 0.95, range: [0.8, 1]}
      dram: {estimate: 0.93, range: [0.8, 1]}
      start_cycles: {estimate: 2500, range: [100, 5000]}
  - name: GEMM
    for: gemm
    fitted_to_serving: true
    code:
      products: {fitted: 0.7, range: [0.25, 1]}
      dram: {fitted: 0.953, range: [0.4, 1]}
      start_cycles: {fitted: 4620, range: [300, 60000]}
  - name: experts with decoded weights
    for: gemm_grouped
    when: decodes
    fitted_to_serving: true
    code:
      products: {fitted: 0.326, range: [0.25, 1]}
      dram: {fitted: 0.68, range: [0.4, 1]}
      vector: {fitted: 0.639, range: [0.25, 1]}
      start_cycles: {fitted: 16100, range: [300, 60000]}
  - name: experts in fp4
    for: gemm_grouped
    dtypes: [fp4, fp6]
    fitted_to_serving: true
    code:
      products: {fitted: 0.311, range: [0.25, 1]}
      dram: {fitted: 0.72, range: [0.4, 1]}
      start_cycles: {fitted: 9930, range: [300, 60000]}
  - name: experts with MX weights
    for: gemm_grouped
    when: scaled * (block < 128) * (bits < 8)
    fitted_to_serving: true
    code:
      products: {fitted: 0.95, range: [0.25, 1]}
      dram: {fitted: 0.95, range: [0.4, 1]}
      start_cycles: {fitted: 800, range: [300, 60000]}
  - name: experts
    for: gemm_grouped
    fitted_to_serving: true
    code:
      products: {fitted: 0.341, range: [0.25, 1]}
      dram: {fitted: 0.65, range: [0.4, 1]}
      start_cycles: {fitted: 21400, range: [300, 60000]}
  - name: MLA prefill
    for: attention_prefill
    when: value_dim > 0
    fitted_to_serving: true
    code:
      products: {fitted: 0.559, range: [0.25, 1]}
      start_cycles: {fitted: 27000, range: [300, 60000]}
  - name: prefill attention
    for: attention_prefill
    fitted_to_serving: true
    code:
      products: {fitted: 0.9, range: [0.25, 1]}
      vector: {fitted: 0.5, range: [0.25, 1]}
  - name: decode attention
    for: attention_decode
    fitted_to_serving: true
    code:
      dram: {fitted: 0.982, range: [0.4, 1]}
      start_cycles: {fitted: 17800, range: [300, 60000]}
  - name: MLA decode
    for: attention_latent
    fitted_to_serving: true
    code:
      products: {fitted: 0.9, range: [0.25, 1]}
      dram: {fitted: 0.95, range: [0.4, 1]}
      start_cycles: {fitted: 7450, range: [300, 60000]}
  - {name: convolution, for: conv, source: as a GEMM, code: *wide}
  # Nobody tunes a vector kernel for each shape.
  - name: elementwise
    for: elementwise
    menu: &blocks
      - {tile_m: "min(m, ceil(1024 / min(n, 1024)))", tile_n: "min(n, 1024)"}
      - {tile_m: "min(m, ceil(4096 / min(n, 4096)))", tile_n: "min(n, 4096)"}
      - {tile_m: "min(m, ceil(16384 / min(n, 1024)))", tile_n: "min(n, 1024)"}
      - {tile_m: "min(m, ceil(65536 / min(n, 2048)))", tile_n: "min(n, 2048)"}
      - {tile_m: "min(m, ceil(524288 / min(n, 4096)))", tile_n: "min(n, 4096)"}
  - {name: quantising, for: quantise, menu: *blocks}
  - {name: gated activation, for: gated_activation, menu: *blocks}

collectives:
  # Statically scheduled links need no handshake.
  - {name: scheduled ring, algorithm: ring, unless: *has_dram}
  - {name: scheduled exchange, algorithm: one_shot, unless: *has_dram}
  - {name: scheduled all-reduce, algorithm: two_shot, unless: *has_dram}
  - {name: scheduled routing, for: [dispatch, combine], algorithm: per_rank, unless: *has_dram}
  # Engines' own all-reduces write into their peers' memory, and leave groups of several hosts to the library.
  - name: all-reduce in one stage, through a switch
    for: all_reduce
    algorithm: one_shot
    scope: host
    needs: {links.topology: switch}
    fitted_to_serving: true
    most_bytes: {value: 8 MiB, source: as in tensorrt-llm and vllm}
    payload: &payload {fitted: 1, range: [0.3, 1]}
    trips: &trips {fitted: 1, range: [1, 8]}
  - name: all-reduce in two stages, through a switch
    for: all_reduce
    algorithm: two_shot
    scope: host
    needs: {links.topology: switch}
    fitted_to_serving: true
    most_bytes: {value: 8 MiB, source: likewise}
    payload: *payload
    trips: *trips
  - name: all-reduce in one stage, over direct links
    for: all_reduce
    algorithm: one_shot
    scope: host
    unless: {links.topology: switch}
    fitted_to_serving: true
    most_bytes: {value: 8 MiB, source: as in tensorrt-llm and vllm}
    payload: &direct_payload {fitted: 0.594, range: [0.3, 1]}
    trips: &direct_trips {fitted: 10.2, range: [1, 12]}
  - name: all-reduce in two stages, over direct links
    for: all_reduce
    algorithm: two_shot
    scope: host
    unless: {links.topology: switch}
    fitted_to_serving: true
    most_bytes: {value: 8 MiB, source: likewise}
    payload: *direct_payload
    trips: *direct_trips
  - name: one-sided dispatch
    for: dispatch
    algorithm: per_rank
    scope: domain
    needs: {links.topology: switch}
    bytes_per_cycle: {value: 254, source: as in tensorrt-llm}
    handshake: {value: 9.11 us, source: likewise}
  - name: one-sided combine
    for: combine
    algorithm: per_rank
    scope: domain
    needs: {links.topology: switch}
    bits: 16
    bytes_per_cycle: {value: 226, source: as in tensorrt-llm}
    handshake: {value: 11 us, source: likewise}
  - {name: all-gather and reduce-scatter, for: [dispatch, combine], algorithm: gather}

trainer:
  source: "as in megatron-core, with DeepSeek's schedule too"
  tensor_pieces: 4
  collective_cores: 16
  has_dualpipe: true
  offloads: true
  hidden_exchange: {estimate: 0.9, range: [0.5, 1], source: "DeepSeek reports that nearly all is hidden"}
  each_kernel: {estimate: 6 us, range: [1 us, 60 us]}
  each_exchange: {estimate: 500 us, range: [20 us, 3 ms], source: as in maxtext-xla}

server:
  # A statically scheduled pipeline runs with no launches from its host, and no runtime in its memory.
  - unless: *has_dram
    source: "an estimate: Groq and Cerebras publish no such figures"
    chunk_tokens: 512
    reserve: 0 B
    reserve_for_collectives: 0 B
    each_step: {estimate: 20 us, range: [2 us, 250 us]}
    each_kernel: 0 us
    each_eager_launch: 0 us
    scheduling: {estimate: 0.2 ms, range: [0.02 ms, 1.2 ms]}
  - source: "each policy is that of vllm, sglang or tensorrt-llm, whichever does best"
    chunk_tokens: 8192
    most_requests: 4096
    admission: estimate
    routing: least_loaded
    hold_prompts: 50
    balances_from: {estimate: 16, range: [16, 64], source: published deployments over several nodes do}
    overlaps_batches: true
    exchange_cores: {value: 20, source: "DeepEP's normal kernels"}
    exchange_on_cores: {estimate: 0.15, range: [0.05, 0.25], source: as in sglang}
    block_tokens: 16
    usable_memory: 0.95
    reserve: {estimate: 1.2 GiB, range: [0.5 GiB, 3 GiB], source: as in vllm}
    reserve_for_collectives: {estimate: 1 GiB, range: [0.5 GiB, 3 GiB], source: as in sglang}
    graph_requests: 4096
    graph_tokens: 512
    graph_step: 8
    attention_rotates: true
    fuses_quantising: true
    fused_all_reduce: {estimate: 4 MiB, range: [0.5 MiB, 64 MiB], source: as in all three}
    narrows_inputs: true
    side_stream_tokens: {estimate: 256, range: [64, 1024], source: "recalled: only batches in a graph"}
    overlaps_scheduling: true
    each_step: {fitted: 250 us, range: [10 us, 5 ms]}
    each_request: {fitted: 5 us, range: [0.2 us, 100 us]}
    each_kernel: {fitted: 246 ns, range: [0.02 us, 10 us]}
    each_eager_launch: {fitted: 20.1 us, range: [3 us, 150 us]}
    scheduling: {estimate: 1.2 ms, range: [0.3 ms, 10 ms]}
    scheduling_each_request: {fitted: 5 us, range: [2 us, 150 us]}
    front_end: {estimate: 12 ms, range: [2 ms, 100 ms]}
    front_end_each_token: {estimate: 1 us, range: [0.2 us, 5 us], source: "tokenisers on two cores"}
    each_arrival: {estimate: 0.5 ms, range: [0.2 ms, 2 ms], source: as in sglang}
