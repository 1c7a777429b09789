# NVIDIA's TensorRT-LLM: attention with its rotary embedding, and fp8 GEMMs.
source: "tiles and rules are recalled from its sources, or inferred from timings"
include: pytorch
routines:
  - name: fused attention on warp groups
    for: attention_prefill
    needs: {core.matrix.instruction.asynchronous: true}
    persistent: true
    before: &rotate {for: rope, sizes: {tokens: batch * q_length, heads: heads + 2 * kv_heads}}
    sizes: {pack: 1}
    schedule: {tile_q: 128, tile_kv: "min(128, 16384 / head_dim)", stages: 2, warps: 8}
    code:
      products: {fitted: 0.604, range: [0.5, 1]}
      start_cycles: {fitted: 8710, range: [1800, 22000]}
      block_cycles: {fitted: 1850, range: [100, 10000]}

  - name: fused attention, with much shared memory
    for: attention_prefill
    needs: {core.style: simt, core.scratchpad.size: 160 KiB}
    before: *rotate
    sizes: {pack: 1}
    schedule: {tile_q: 64, tile_kv: 32, stages: 2, warps: 4}
    code:
      products: {fitted: 0.692, range: [0.4, 1]}
      block_cycles: {fitted: 7240, range: [100, 10000]}

  - name: fused attention
    for: attention_prefill
    needs: {core.style: simt}
    before: *rotate
    sizes: {pack: 1}
    schedule: {tile_q: 64, tile_kv: 32, stages: 2, warps: 4}
    code:
      products: {fitted: 0.492, range: [0.4, 1]}
      start_cycles: {fitted: 7210, range: [1800, 22000]}
      block_cycles: {fitted: 2620, range: [100, 10000]}

  - name: rotary embedding and cache write
    for: rope
    needs: {core.style: simt}
    schedule: {tile_tokens: 16, tile_heads: 1, warps: 8}
    code:
      block_cycles: {fitted: 2540, range: [100, 10000]}

  - name: XQA on warp groups
    for: attention_decode
    needs: {core.matrix.instruction.asynchronous: true}
    when: (heads > kv_heads) * (heads <= 32 * kv_heads)
    sizes: {least_rows: 8}
    schedule: {tile_kv: 128, stages: 2, warps: 8}
    code:
      products: {fitted: 0.215, range: [0.03, 1]}
      start_cycles: {fitted: 4830, range: [2000, 20000]}
      block_cycles: {fitted: 3970, range: [500, 10000]}

  - name: XQA
    for: attention_decode
    needs: {core.style: simt}
    when: (heads > kv_heads) * (heads <= 32 * kv_heads)
    sizes: {least_rows: 8}
    schedule: {tile_kv: 64, stages: 3, warps: 8}
    code:
      dram: {fitted: 0.846, range: [0.6, 1]}
      start_cycles: {fitted: 10300, range: [1800, 22000]}
      block_cycles: {fitted: 5570, range: [100, 10000]}

  - name: masked multi-head attention
    for: attention_decode
    needs: {core.style: simt}
    sizes: {pack: 1}
    on_lanes: true
    schedule: {tile_kv: 64, stages: 1, warps: 16}
    code:
      dram: {fitted: 0.944, range: [0.7, 1]}
      start_cycles: {fitted: 7940, range: [1800, 22000]}
      restart_cycles: {fitted: 5280, range: [180, 14000]}
      block_cycles: {fitted: 4280, range: [100, 10000]}

  - name: grouped GEMM of experts
    for: gemm
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    in_models_only: true
    when: batch > 1
    persistent: true
    types: {Out: bf16}
    schedule: {tile_m: [16, 32, 64, 128], tile_n: 128, tile_k: 128, stages: 6, warps: 8, split_k: 1}
    code:
      products: {fitted: 0.309, range: [0.05, 1]}

  # A checkpoint has its scales, so the kernel before quantises as it stores.
  - name: fp8 GEMM with static scales
    for: gemm
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    in_models_only: true
    persistent: true
    types: {Out: bf16}
    schedule: &fp8_schedule {tile_k: 128, warps: 8, split_k: [1, 2, 4, 8]}
    menu: &fp8_menu
      - {tile_m: 128, tile_n: 256, stages: 4}
      - {tile_m: 256, tile_n: 128, stages: 4}
      - {tile_m: 256, tile_n: 256, stages: 3, warps: 16}
      - {tile_m: 128, tile_n: 128, stages: 6}
      - {tile_m: "min(64, ceil(m / 8) * 8)", tile_n: [64, 128, 256], stages: 5, warps: 4}
    code:
      products: {fitted: 0.495, range: [0.4, 1]}

  - name: fp8 GEMM on warp groups
    for: gemm
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    persistent: true
    before: &quantise {for: quantise, dtype: bf16, sizes: {m: ceil(batch * m * k / 4096), n: "min(batch * m * k, 4096)"}}
    types: {Out: bf16}
    schedule: *fp8_schedule
    menu: *fp8_menu
    code:
      loads: {fitted: 0.908, range: [0.4, 1]}
      products: {fitted: 0.893, range: [0.5, 1]}

  - name: fp8 GEMM
    for: gemm
    dtypes: fp8
    needs: {core.style: simt}
    before: *quantise
    types: {Out: bf16}
    schedule: {tile_k: 64, stages: 4, warps: 4, split_k: [1, 2, 4, 8]}
    menu:
      - {tile_m: 128, tile_n: 256, warps: 8}
      - {tile_m: [64, 128], tile_n: [64, 128]}
      - {tile_m: 32, tile_n: 64, tile_k: 128}
    code:
      sync_cycles: {fitted: 18.9, range: [10, 400]}
      products: {fitted: 0.764, range: [0.4, 1]}
      dram: {fitted: 0.821, range: [0.5, 1]}
      start_cycles: {fitted: 7270, range: [1000, 20000]}

  - name: one scale for the tensor
    for: quantise
    needs: {core.style: simt}
    schedule: {tile_m: 1, tile_n: n, warps: 8}
    code:
      dram: {fitted: 0.503, range: [0.3, 1]}
      vector: {fitted: 0.614, range: [0.1, 1]}
      start_cycles: {fitted: 13900, range: [1800, 27000]}

server:
  chunk_tokens: 8192
  most_requests: 2048
  attention_rotates: true
  each_step: {fitted: 32.7 us, range: [10 us, 3 ms]}
  each_request: {fitted: 19.9 us, range: [0.5 us, 100 us]}
  each_eager_launch: {fitted: 85.3 us, range: [10 us, 300 us]}
