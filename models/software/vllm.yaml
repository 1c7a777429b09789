# vLLM: FlashAttention, fp8 GEMMs and all-reduce.
source: "tiles and rules are recalled from its sources, or inferred from timings"
include: pytorch
routines:
  - name: FlashAttention 3
    for: attention_prefill
    needs: {core.matrix.instruction.asynchronous: true}
    persistent: true
    before: &write_prompt {for: gather, sizes: {m: batch * q_length, n: 2 * kv_heads * head_dim, entries: batch * q_length}}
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
    before: &write_token {for: gather, sizes: {m: batch, n: 2 * kv_heads * head_dim, entries: batch}}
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

  - name: CUTLASS fp8 GEMM on pairs of cores
    for: gemm
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true, core.registers.size: 512 KiB}
    when: m > 256
    persistent: true
    before: &quantise {for: quantise, dtype: bf16, sizes: {m: batch * m, n: k}}
    types: {Out: bf16}
    schedule: {tile_m: 256, tile_n: [128, 256], tile_k: 128, stages: 3, warps: 16, split_k: 1}
    code: &fp8_code
      products: {fitted: 0.953, range: [0.5, 1]}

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
    code: *fp8_code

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
    code:
      loads: *loads
      vector: {fitted: 0.0144, range: [0.01, 1]}
      dram: {fitted: 0.792, range: [0.5, 1]}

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
    most_bytes: {value: 8 MiB, source: "recalled from vLLM's sources"}
    payload: {fitted: 0.685, range: [0.3, 1]}
    trips: {fitted: 3.42, range: [1, 8]}
  - name: custom all-reduce, two stages
    for: all_reduce
    algorithm: two_shot
    most_bytes: {value: 7.99 MiB, source: "recalled from vLLM's sources"}
    trips: {fitted: 5.01, range: [1, 8]}

server:
  chunk_tokens: 8192
  most_requests: 1024
  each_step: {fitted: 970 us, range: [10 us, 3 ms]}
  each_request: {fitted: 16.5 us, range: [0.5 us, 100 us]}
  each_eager_launch: {fitted: 94.2 us, range: [10 us, 300 us]}
