# The kernels of vLLM and SGLang on NVIDIA: attention, quantised GEMMs, experts, and their own all-reduce.
source: "tiles and rules are recalled from their sources, or inferred from timings"
routines:
  - name: TensorRT-LLM's attention in tensor memory
    for: attention_prefill
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    before: &write_prompt {for: gather, sizes: {m: batch * q_length, n: 2 * kv_heads * head_dim, entries: batch * q_length}}
    sizes: {pack: q_length > 1}
    schedule: {tile_q: ["16 + (q_length > 1) * 112", 256], tile_kv: "min(128, 16384 / head_dim)", stages: 2, warps: 12}
    code:
      products: {fitted: 0.731, range: [0.5, 1]}
      vector: {fitted: 0.649, range: [0.25, 1]}
      start_cycles: {fitted: 7460, range: [1000, 22000]}
      block_cycles: {fitted: 3090, range: [100, 10000]}

  - name: TensorRT-LLM's decode attention in tensor memory
    for: attention_decode
    needs: {core.tensor_memory.size: 1 KiB}
    before: &write_token {for: gather, sizes: {m: batch, n: 2 * kv_heads * head_dim, entries: batch}}
    sizes: {least_rows: 8}
    schedule: {tile_kv: 128, stages: [2, 3], warps: 8}
    code:
      start_cycles: {fitted: 7040, range: [1000, 22000]}
      block_cycles: {fitted: 1400, range: [100, 10000]}

  - name: FlashAttention 3
    for: attention_prefill
    needs: {core.matrix.instruction.asynchronous: true}
    persistent: true
    before: *write_prompt
    schedule: {tile_q: 128, tile_kv: "min(128, 16384 / head_dim)", stages: 2, warps: 8}
    code:
      products: {fitted: 0.774, range: [0.5, 1]}
      start_cycles: {fitted: 5010, range: [1800, 22000]}
      block_cycles: {fitted: 6910, range: [100, 10000]}

  - name: FlashAttention 2, two blocks to a core
    for: attention_prefill
    needs: {core.style: simt, core.scratchpad.size: 160 KiB}
    before:
      - *write_prompt
      - &turn_queries {for: elementwise, when: (q_length == 1) * (heads > kv_heads) * (kv_heads > 1) * (batch > 1), sizes: {n: batch * heads * head_dim, inputs: 1}}
      - *turn_queries
    sizes: {pack: q_length > 1}
    schedule: {tile_q: 64, tile_kv: "min(128, 16384 / head_dim)", stages: 1, warps: 4}
    code:
      products: {fitted: 0.617, range: [0.5, 1]}
      loads: &loads {fitted: 0.421, range: [0.2, 1]}
      block_cycles: {fitted: 3320, range: [100, 10000]}

  - name: FlashAttention 2
    for: attention_prefill
    needs: {core.style: simt}
    before:
      - *write_prompt
      - *turn_queries
      - *turn_queries
    sizes: {pack: q_length > 1}
    schedule: {tile_q: 64, tile_kv: "min(128, 16384 / head_dim)", stages: 1, warps: 4}
    code:
      products: {fitted: 0.849, range: [0.5, 1]}
      loads: *loads
      start_cycles: {fitted: 4160, range: [300, 22000]}
      block_cycles: {fitted: 660, range: [100, 10000]}

  - name: FlashAttention 3 for one token
    for: attention_decode
    needs: {core.matrix.instruction.asynchronous: true}
    persistent: true
    before: *write_token
    sizes: {least_rows: 64}
    schedule: {tile_kv: "min(128, 16384 / head_dim)", stages: 2, warps: 4}
    code:
      start_cycles: {fitted: 7620, range: [1800, 22000]}
      block_cycles: {fitted: 3860, range: [100, 10000]}

  - name: FlashAttention 2 for one token
    for: attention_decode
    needs: {core.style: simt}
    when: heads > kv_heads
    before:
      - *write_token
      - &transpose {for: elementwise, when: (kv_heads > 1) * (batch > 1), sizes: {n: batch * heads * head_dim, inputs: 1}}
      - *transpose
    sizes: {least_rows: 64}
    schedule: {tile_kv: "min(128, 16384 / head_dim)", stages: 1, warps: 4, split_k: [1, 2, 4, 8, 16, 32, 64]}
    code: &decode_code
      loads: *loads
      products: {fitted: 0.66, range: [0.3, 1]}
      dram: {fitted: 0.894, range: [0.6, 1]}
      start_cycles: {fitted: 3200, range: [1800, 22000]}
      restart_cycles: {fitted: 4300, range: [180, 14000]}
      block_cycles: {fitted: 2400, range: [100, 10000]}

  - name: FlashAttention 2 for ungrouped heads
    for: attention_decode
    needs: {core.style: simt}
    before: *write_token
    sizes: {least_rows: 64}
    schedule: {tile_kv: "min(128, 16384 / head_dim)", stages: 1, warps: 4, split_k: 1}
    code: *decode_code

  - name: cache write
    for: gather
    needs: {core.style: simt}
    schedule: {tile_m: 1, tile_n: n, warps: 16}

  - name: FlashInfer's experts with decoded weights
    for: gemm_grouped
    needs: {core.tensor_memory.size: 1 KiB}
    when: decodes
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.251, range: [0.25, 1]}
      dram: {fitted: 0.579, range: [0.4, 1]}
      start_cycles: {fitted: 5890, range: [300, 30000]}

  - name: FlashInfer's experts in 16 bits
    for: gemm_grouped
    dtypes: [fp16, bf16]
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 64, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.595, range: [0.25, 1]}
      dram: {fitted: 0.956, range: [0.4, 1]}
      start_cycles: {fitted: 4160, range: [300, 30000]}

  - name: FlashInfer's experts in fp4
    for: gemm_grouped
    dtypes: fp4
    needs: {core.tensor_memory.size: 1 KiB}
    before: &quantise_rows {for: quantise, dtype: bf16, sizes: {m: ceil((batch * m + hot * hot_m) * k / 128), n: 128, of_blocks: 1}}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 256, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.625, range: [0.25, 1]}
      dram: {fitted: 0.974, range: [0.4, 1]}
      start_cycles: {fitted: 5430, range: [300, 30000]}

  - name: FlashInfer's experts with long blocks
    for: gemm_grouped
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    when: scaled * (block >= 128)
    before: *quantise_rows
    persistent: true
    schedule: {tile_m: [16, 32], tile_n: [64, 128], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.592, range: [0.25, 1]}
      start_cycles: {fitted: 15500, range: [300, 30000]}

  - name: FlashInfer's experts with MX weights
    for: gemm_grouped
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    when: scaled
    before: *quantise_rows
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.7, range: [0.25, 1]}
      dram: {fitted: 0.8, range: [0.4, 1]}
      start_cycles: {fitted: 4000, range: [300, 30000]}

  - name: FlashInfer's experts in fp8
    for: gemm_grouped
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    before: *quantise_rows
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.639, range: [0.25, 1]}
      dram: {fitted: 0.974, range: [0.4, 1]}
      start_cycles: {fitted: 3510, range: [300, 30000]}

  - name: Triton and Marlin experts with decoded weights
    for: gemm_grouped
    needs: {core.matrix.instruction.asynchronous: true}
    when: decodes
    before: &gate {for: gated_activation, dtype: bf16, when: gated, sizes: {m: batch * m + hot * hot_m, n: "max(1, n / 2)"}}
    sizes: {gated: 0}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.744, range: [0.25, 1]}
      start_cycles: {estimate: 18500, range: [10000, 30000], source: "the layer timed alone gives the top of this range, and whole deployments the bottom"}
      vector: {fitted: 0.582, range: [0.25, 1]}

  - name: Triton and Marlin experts in 16 bits
    for: gemm_grouped
    dtypes: [fp16, bf16]
    needs: {core.matrix.instruction.asynchronous: true}
    before: *gate
    sizes: {gated: 0}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 64, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.609, range: [0.25, 1]}
      start_cycles: {fitted: 23700, range: [300, 30000]}

  - name: Triton experts in fp8
    for: gemm_grouped
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    before: [*quantise_rows, *gate]
    sizes: {gated: 0}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.602, range: [0.25, 1]}
      dram: {fitted: 0.931, range: [0.4, 1]}
      start_cycles: {fitted: 4720, range: [300, 30000]}

  - name: NVFP4 GEMM
    for: gemm_scaled
    dtypes: [fp4, fp6]
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    before: {for: quantise, dtype: bf16, sizes: {m: ceil(batch * m * k / 128), n: 128, of_blocks: 1}}
    schedule: {tile_m: 128, tile_n: [128, 256], tile_k: 256, stages: 4, warps: 8, split_k: 1}
    code:
      dram: {fitted: 0.737, range: [0.4, 1]}
      block_cycles: {fitted: 1100, range: [100, 10000]}

  - name: CUTLASS fp8 GEMM in tensor memory
    for: gemm
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    before: &quantise {for: quantise, dtype: bf16, sizes: {m: batch * m, n: k}}
    types: {Out: bf16}
    schedule:
      tile_m: "16 + (m > 16) * 48 + (m > 64) * 64"
      tile_n: ["64 + (m > 256) * 64", "128 + (m > 256) * 128"]
      tile_k: 128
      stages: 6
      warps: 8
      split_k: 1
    code:
      dram: {fitted: 0.873, range: [0.4, 1]}

  - name: CUTLASS fp8 GEMM on warp groups
    for: gemm
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    persistent: true
    before: *quantise
    types: {Out: bf16}
    schedule:
      tile_m: "16 + (m > 16) * 48 + (m > 128) * 64"
      tile_n: "64 + (m > 64) * 64"
      tile_k: "256 - (m > 64) * 128"
      stages: 5
      warps: "4 + (m > 128) * 4"
      split_k: 1
    code:
      products: {fitted: 0.953, range: [0.5, 1]}

  - name: CUTLASS fp8 GEMM
    for: gemm
    dtypes: fp8
    needs: {core.style: simt}
    before: *quantise
    types: {Out: bf16}
    schedule:
      tile_m: "16 + (m > 16) * 16 + (m > 32) * 32 + (m > 256) * 64"
      tile_n: "64 + (m > 64) * 64"
      tile_k: "128 - (m > 128) * 64"
      stages: "5 - (m > 64) * 2"
      warps: 4
      split_k: 1
    # Inferred from timings: its epilogue stores element by element.
    code:
      stores: {fitted: 0.0384, range: [0.03, 1]}
      loads: *loads
      dram: {fitted: 0.784, range: [0.5, 1]}

  - name: a scale for each block
    for: quantise
    needs: {core.style: simt}
    when: of_blocks
    schedule: {tile_m: 32, tile_n: n, warps: 4}
    code:
      start_cycles: {fitted: 1690, range: [100, 10000]}

  - name: a block for each token, beside tensor memory
    for: quantise
    needs: {core.tensor_memory.size: 1 KiB}
    schedule: {tile_m: 1, tile_n: "min(n, 2048)", warps: 8}
    code:
      block_cycles: {fitted: 2450, range: [100, 20000]}
      vector: {fitted: 0.25, range: [0.25, 1]}

  - name: a block for each token
    for: quantise
    needs: {core.style: simt}
    schedule: {tile_m: 1, tile_n: "min(n, 8192)", warps: 32}
    code:
      block_cycles: {fitted: 424, range: [100, 20000]}

collectives:
  - name: custom all-reduce, one stage
    for: all_reduce
    algorithm: one_shot
    scope: domain
    needs: {core.style: simt}
    unless: {core.isa: amdgpu}
    most_bytes: {value: 8 MiB, source: "recalled from vLLM's sources"}
    payload: {fitted: 0.647, range: [0.3, 1]}
    trips: {fitted: 3.92, range: [1, 8]}
    bytes_per_cycle: {fitted: 151, range: [50, 2000]}
  - name: custom all-reduce, two stages
    for: all_reduce
    algorithm: two_shot
    scope: domain
    needs: {core.style: simt}
    unless: {core.isa: amdgpu}
    most_bytes: {value: 7.99 MiB, source: "recalled from vLLM's sources"}
    trips: {fitted: 4.96, range: [1, 8]}
    bytes_per_cycle: {fitted: 383, range: [50, 2000]}
    handshake: {fitted: 605 ns, range: [0.1 us, 10 us]}
  - {name: all-gather and reduce-scatter, for: [dispatch, combine], algorithm: gather}
