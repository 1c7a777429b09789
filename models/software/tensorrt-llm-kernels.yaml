# The kernels of TensorRT-LLM: attention with its rotary embedding, MLA, quantised GEMMs and experts.
source: "tiles and rules are recalled from its sources, or inferred from timings"
routines:
  - name: MLA prefill in tensor memory in fp8
    for: attention_prefill
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    when: value_dim > 0
    persistent: true
    before: [&rotate_latent {for: rope, dtype: bf16, sizes: {tokens: batch * q_length, heads: heads, head_dim: 64}}, &narrow {for: elementwise, dtype: bf16, sizes: {m: batch * q_length * heads, n: (2 * head_dim + value_dim) * 3 / 4, inputs: 1}}]
    types: {Out: bf16}
    sizes: {pack: 1}
    schedule: {tile_q: [128, 256], tile_kv: [64, 128], stages: 2, warps: 12}
    code:
      products: {fitted: 0.532, range: [0.4, 1]}
      vector: {fitted: 0.532, range: [0.25, 1]}
      start_cycles: {fitted: 12200, range: [1000, 30000]}
      block_cycles: {fitted: 9040, range: [100, 10000]}

  - name: MLA prefill in tensor memory
    for: attention_prefill
    needs: {core.tensor_memory.size: 1 KiB}
    when: value_dim > 0
    persistent: true
    before: *rotate_latent
    types: {Out: bf16}
    sizes: {pack: 1}
    schedule: {tile_q: [128, 256], tile_kv: [64, 128], stages: 2, warps: 12}
    code:
      products: {fitted: 0.861, range: [0.4, 1]}
      vector: {fitted: 0.622, range: [0.25, 1]}
      start_cycles: {fitted: 15000, range: [1000, 30000]}
      block_cycles: {fitted: 2630, range: [100, 10000]}

  - name: MLA decode in tensor memory in fp8
    for: attention_latent
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    before: &join_query {for: elementwise, dtype: bf16, sizes: {m: batch * heads, n: rank + rotary, inputs: 1}}
    types: {Out: bf16}
    schedule: {tile_q: ["min(16, ceil(heads / 8) * 8)", "16 + (heads > 32) * 48"], tile_kv: [64, 128], stages: 2, warps: 8}
    code:
      multicasts: false
      dram: {fitted: 0.873, range: [0.6, 1]}
      start_cycles: {fitted: 4510, range: [1000, 30000]}
      block_cycles: {fitted: 6710, range: [100, 15000]}

  - name: MLA decode in tensor memory
    for: attention_latent
    needs: {core.tensor_memory.size: 1 KiB}
    before: *join_query
    types: {Out: bf16}
    schedule: {tile_q: ["min(16, ceil(heads / 8) * 8)", "16 + (heads > 32) * 48"], tile_kv: [64, 128], stages: 2, warps: 8}
    code:
      multicasts: false
      dram: {fitted: 0.823, range: [0.6, 1]}
      start_cycles: {fitted: 10100, range: [1000, 30000]}
      restart_cycles: {fitted: 302, range: [180, 14000]}
      block_cycles: {fitted: 865, range: [100, 15000]}

  - name: MLA prefill on warp groups in fp8
    for: attention_prefill
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    when: value_dim > 0
    persistent: true
    before: [*rotate_latent, *narrow]
    types: {Out: bf16}
    sizes: {pack: 1}
    schedule: {tile_q: 128, tile_kv: [64, 128], stages: 2, warps: 8}
    code:
      products: {fitted: 0.4, range: [0.4, 1]}
      vector: {fitted: 0.735, range: [0.25, 1]}
      start_cycles: {fitted: 15800, range: [1000, 30000]}
      block_cycles: {fitted: 3240, range: [100, 10000]}

  - name: MLA prefill on warp groups
    for: attention_prefill
    needs: {core.matrix.instruction.asynchronous: true}
    when: value_dim > 0
    persistent: true
    before: *rotate_latent
    types: {Out: bf16}
    sizes: {pack: 1}
    schedule: {tile_q: 128, tile_kv: [64, 128], stages: 2, warps: 8}
    code:
      products: {fitted: 0.715, range: [0.4, 1]}
      vector: {fitted: 0.471, range: [0.25, 1]}
      start_cycles: {fitted: 13300, range: [1000, 30000]}
      block_cycles: {fitted: 3230, range: [100, 10000]}

  - name: MLA decode on warp groups in fp8
    for: attention_latent
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    before: *join_query
    types: {Out: bf16}
    schedule: {tile_q: 64, tile_kv: [32, 64], stages: 2, warps: 8}
    code:
      products: {fitted: 0.758, range: [0.3, 1]}
      start_cycles: {fitted: 3200, range: [1000, 30000]}
      block_cycles: {fitted: 9320, range: [100, 15000]}

  - name: MLA decode on warp groups
    for: attention_latent
    needs: {core.matrix.instruction.asynchronous: true}
    before: *join_query
    types: {Out: bf16}
    schedule: {tile_q: 64, tile_kv: [32, 64], stages: 2, warps: 8}
    code:
      start_cycles: {fitted: 9480, range: [1000, 30000]}
      block_cycles: {fitted: 2550, range: [100, 15000]}

  - name: TensorRT-LLM's attention in tensor memory
    for: attention_prefill
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    before: &rotate {for: rope, sizes: {tokens: batch * q_length, heads: heads + 2 * kv_heads}}
    sizes: {pack: 1}
    schedule: {tile_q: [128, 256], tile_kv: "min(128, 16384 / head_dim)", stages: 2, warps: 12}
    code:
      products: {fitted: 0.851, range: [0.5, 1]}
      vector: {fitted: 0.609, range: [0.25, 1]}
      start_cycles: {fitted: 13400, range: [1000, 22000]}
      block_cycles: {fitted: 3190, range: [100, 10000]}

  - name: TensorRT-LLM's decode attention in tensor memory
    for: attention_decode
    needs: {core.tensor_memory.size: 1 KiB}
    sizes: {least_rows: 8}
    schedule: {tile_kv: 128, stages: [2, 3], warps: 8}
    code:
      start_cycles: {fitted: 14200, range: [1000, 22000]}
      block_cycles: {fitted: 1390, range: [100, 10000]}

  - name: fused attention on warp groups
    for: attention_prefill
    needs: {core.matrix.instruction.asynchronous: true}
    persistent: true
    before: *rotate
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
    # The keys are the long side of its instructions, and the heads pad to the short one.
    sizes: {least_rows: "32 + (heads > 16 * kv_heads) * 32"}
    schedule: {tile_kv: 128, stages: 2, warps: 8}
    code:
      products: {fitted: 0.3, range: [0.3, 1]}
      restart_cycles: {fitted: 299, range: [180, 14000]}
      start_cycles: {fitted: 5090, range: [2000, 20000]}
      block_cycles: {fitted: 4780, range: [500, 10000]}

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

  - name: experts in tensor memory with decoded weights
    for: gemm_grouped
    needs: {core.tensor_memory.size: 1 KiB}
    when: decodes
    persistent: true
    schedule: {tile_m: [16, 32], tile_n: [64, 128], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.25, range: [0.2, 1]}
      dram: {fitted: 0.4, range: [0.4, 1]}
      start_cycles: {fitted: 29900, range: [300, 30000]}
      vector: {fitted: 0.54, range: [0.2, 1]}

  - name: experts in tensor memory in 16 bits
    for: gemm_grouped
    dtypes: [fp16, bf16]
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 64, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.809, range: [0.25, 1]}
      dram: {fitted: 0.878, range: [0.4, 1]}
      start_cycles: {fitted: 17000, range: [300, 30000]}

  - name: experts in tensor memory in fp4
    for: gemm_grouped
    dtypes: fp4
    needs: {core.tensor_memory.size: 1 KiB}
    before: &quantise_rows {for: quantise, dtype: bf16, sizes: {m: ceil((batch * m + hot * hot_m) * k / 128), n: 128, of_blocks: 1}}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 256, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.586, range: [0.25, 1]}
      dram: {fitted: 0.789, range: [0.4, 1]}
      start_cycles: {fitted: 19900, range: [300, 30000]}

  - name: experts in tensor memory with long blocks
    for: gemm_grouped
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    when: scaled * (block >= 128)
    before: *quantise_rows
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.754, range: [0.25, 1]}
      dram: {fitted: 0.752, range: [0.4, 1]}
      start_cycles: {fitted: 11700, range: [300, 30000]}

  - name: experts in tensor memory with MX weights
    for: gemm_grouped
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    when: scaled
    before: *quantise_rows
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.681, range: [0.25, 1]}
      dram: {fitted: 0.971, range: [0.4, 1]}
      start_cycles: {fitted: 2940, range: [300, 30000]}

  - name: experts in tensor memory in fp8
    for: gemm_grouped
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    before: *quantise_rows
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.852, range: [0.25, 1]}
      dram: {fitted: 0.771, range: [0.4, 1]}
      start_cycles: {fitted: 18600, range: [300, 30000]}

  - name: Triton experts with decoded weights
    for: gemm_grouped
    needs: {core.matrix.instruction.asynchronous: true}
    when: decodes
    before: &gate {for: gated_activation, dtype: bf16, when: gated, sizes: {m: batch * m + hot * hot_m, n: "max(1, n / 2)"}}
    sizes: {gated: 0}
    persistent: true
    schedule: {tile_m: [16, 32, 64], tile_n: [128, 256], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.723, range: [0.6, 1]}
      start_cycles: {fitted: 58500, range: [300, 90000]}
      vector: {fitted: 0.841, range: [0.2, 1]}
      loads: {fitted: 0.152, range: [0.15, 1]}

  - name: CUTLASS experts in 16 bits
    for: gemm_grouped
    dtypes: [fp16, bf16]
    needs: {core.matrix.instruction.asynchronous: true}
    before: *gate
    sizes: {gated: 0}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 64, stages: [3, 4], warps: 8}
    code:
      start_cycles: {fitted: 13900, range: [300, 30000]}

  - name: CUTLASS experts with long blocks
    for: gemm_grouped
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    when: promotes
    before: [*quantise_rows, *gate]
    sizes: {gated: 0}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      products: {fitted: 0.579, range: [0.25, 1]}
      dram: {fitted: 0.896, range: [0.4, 1]}
      start_cycles: {fitted: 4190, range: [300, 30000]}

  - name: CUTLASS experts in fp8
    for: gemm_grouped
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    before: [*quantise_rows, *gate]
    sizes: {gated: 0}
    persistent: true
    schedule: {tile_m: [8, 16, 32, 64, 128], tile_n: [64, 128, 256], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      start_cycles: {fitted: 13100, range: [300, 30000]}

  - name: NVFP4 GEMM
    for: gemm_scaled
    dtypes: [fp4, fp6]
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    before: &quantise_blocks {for: quantise, dtype: bf16, sizes: {m: ceil(batch * m * k / 128), n: 128, of_blocks: 1}}
    schedule: {tile_m: 128, tile_n: [128, 256], tile_k: 256, stages: 4, warps: 8, split_k: 1}
    code:
      products: {fitted: 0.509, range: [0.3, 1]}
      dram: {fitted: 0.758, range: [0.4, 1]}
      start_cycles: {fitted: 3510, range: [300, 30000]}
      block_cycles: {fitted: 140, range: [100, 10000]}

  - name: DeepGEMM in tensor memory
    for: gemm_scaled
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    before: *quantise_blocks
    schedule: {tile_m: [64, 128], tile_n: [32, 64, 128, 256], tile_k: 128, stages: 6, warps: 8, split_k: 1}
    code:
      dram: {fitted: 0.914, range: [0.4, 1]}
      start_cycles: {fitted: 3030, range: [300, 30000]}

  - name: DeepGEMM on warp groups
    for: gemm_scaled
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    when: promotes
    persistent: true
    before: *quantise_blocks
    schedule: {tile_m: ["min(64, ceil(m / 8) * 8)", 128], tile_n: [16, 32, 64, 128], tile_k: 128, stages: 6, warps: 8, split_k: 1}
    code:
      products: {fitted: 0.872, range: [0.3, 1]}
      dram: {fitted: 0.951, range: [0.4, 1]}

  - name: fp8 GEMM in tensor memory
    for: gemm
    dtypes: fp8
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    before: &quantise {for: quantise, dtype: bf16, sizes: {m: ceil(batch * m * k / 4096), n: "min(batch * m * k, 4096)"}}
    types: {Out: bf16}
    schedule: {warps: 8, split_k: [1, 2, 4, 8]}
    menu:
      - {tile_m: [128, 256], tile_n: [128, 256], tile_k: 128, stages: [4, 6]}
      - {tile_m: [64, 128, 192], tile_n: [64, 128, 192], tile_k: 128, stages: 6}
      - {tile_m: "min(64, ceil(m / 8) * 8)", tile_n: [64, 128, 256], tile_k: 256, stages: [4, 8]}
    code:
      products: {fitted: 0.745, range: [0.3, 1]}
      dram: {fitted: 0.784, range: [0.4, 1]}
      start_cycles: {fitted: 3730, range: [30, 5000]}

  - name: fp8 GEMM on warp groups
    for: gemm
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    persistent: true
    before: *quantise
    types: {Out: bf16}
    schedule: {tile_k: 128, warps: 8, split_k: [1, 2, 4, 8]}
    menu:
      - {tile_m: 128, tile_n: 256, stages: 4}
      - {tile_m: 256, tile_n: 128, stages: 4}
      - {tile_m: 256, tile_n: 256, stages: 3, warps: 16}
      - {tile_m: 128, tile_n: 128, stages: 6}
      - {tile_m: "min(64, ceil(m / 8) * 8)", tile_n: [64, 128, 256], stages: 5, warps: 4}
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

  - name: a scale for each block
    for: quantise
    needs: {core.style: simt}
    when: of_blocks
    schedule: {tile_m: 32, tile_n: n, warps: 4}
    code:
      dram: {fitted: 0.873, range: [0.3, 1]}
      start_cycles: {fitted: 137, range: [100, 10000]}

  - name: the checkpoint's scale for the tensor
    for: quantise
    needs: {core.style: simt}
    schedule: {tile_m: 1, tile_n: n, warps: 8}
