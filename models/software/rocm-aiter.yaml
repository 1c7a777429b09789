# AMD's AITER: tuned GEMMs and experts, attention, and an all-reduce.
source: "tiles are recalled from its tuned configurations"
routines:
  - name: tuned GEMM in 16 bits
    for: gemm
    dtypes: [fp16, bf16]
    needs: {core.isa: amdgpu}
    schedule: {stages: [2, 3], split_k: [1, 2, "1 + (m <= 128) * 3", "1 + (m <= 128) * 7", "1 + (m <= 32) * 15"]}
    menu:
      - {tile_m: [128, 256], tile_n: [128, 256], tile_k: 64, warps: [4, 8]}
      - {tile_m: [16, 32, 64], tile_n: [16, 32, 64, 128, 256], tile_k: [64, 128, 256], warps: 4}
    code:
      products: {fitted: 0.841, range: [0.35, 1]}
      dram: {fitted: 0.864, range: [0.6, 1]}
      start_cycles: {fitted: 2980, range: [100, 25000]}
      sync_cycles: {fitted: 260, range: [10, 300]}

  - name: tuned GEMM in fp8
    for: gemm
    dtypes: fp8
    needs: {core.isa: amdgpu}
    before: &quantise {for: quantise, dtype: bf16, sizes: {m: batch * m, n: k}}
    types: {Out: bf16}
    schedule: {stages: [2, 3], split_k: [1, 2, "1 + (m <= 128) * 3", "1 + (m <= 128) * 7", "1 + (m <= 32) * 15"]}
    menu:
      - {tile_m: [128, 256], tile_n: [128, 256], tile_k: 128, warps: [4, 8]}
      - {tile_m: [16, 32, 64], tile_n: [16, 32, 64, 128, 256], tile_k: [128, 256, 512], warps: 4}
    code:
      products: {fitted: 1, range: [0.35, 1]}
      dram: {fitted: 0.828, range: [0.6, 1]}
      start_cycles: {fitted: 3160, range: [100, 25000]}
      block_cycles: {fitted: 700, range: [100, 10000]}
      sync_cycles: {fitted: 300, range: [10, 300]}

  - name: batched GEMM in int8
    for: gemm
    dtypes: int8
    needs: {core.isa: amdgpu}
    when: batch > 1
    before: *quantise
    types: {Out: bf16}
    schedule: {stages: [2, 3], split_k: [1, 2, "1 + (m <= 128) * 3", "1 + (m <= 128) * 7", "1 + (m <= 32) * 15"]}
    menu:
      - {tile_m: [128, 256], tile_n: [128, 256], tile_k: 128, warps: [4, 8]}
      - {tile_m: [16, 32, 64], tile_n: [16, 32, 64, 128, 256], tile_k: [128, 256, 512], warps: 4}
    code:
      products: {fitted: 0.495, range: [0.35, 1]}
      start_cycles: {fitted: 25000, range: [100, 25000]}
      block_cycles: {fitted: 5980, range: [100, 10000]}
      sync_cycles: {fitted: 85.8, range: [10, 300]}

  - name: tuned GEMM in int8
    for: gemm
    dtypes: int8
    needs: {core.isa: amdgpu}
    before: *quantise
    types: {Out: bf16}
    schedule: {stages: [2, 3], split_k: 1}
    menu:
      - {tile_m: [128, 256], tile_n: [128, 256], tile_k: 128, warps: [4, 8]}
      - {tile_m: [16, 32, 64], tile_n: [16, 32, 64, 128, 256], tile_k: [128, 256, 512], warps: 4}
    code:
      loads: {fitted: 0.32, range: [0.3, 1]}
      products: {fitted: 0.92, range: [0.35, 1]}
      dram: {fitted: 0.796, range: [0.6, 1]}
      start_cycles: {fitted: 4460, range: [100, 25000]}
      block_cycles: {fitted: 445, range: [100, 10000]}
      sync_cycles: {fitted: 300, range: [10, 300]}

  - name: tuned GEMM with long blocks
    for: gemm_scaled
    needs: {core.isa: amdgpu}
    when: block >= 128
    before: &quantise_blocks {for: quantise, dtype: bf16, sizes: {m: ceil(batch * m * k / 128), n: 128, of_blocks: 1}}
    sizes: {promotes: 1}
    schedule: {stages: [2, 3], split_k: [1, 2, "1 + (m <= 128) * 3", "1 + (m <= 128) * 7", "1 + (m <= 32) * 15"]}
    menu:
      - {tile_m: [128, 256], tile_n: 128, tile_k: 128, warps: [4, 8]}
      - {tile_m: [16, 32, 64], tile_n: [16, 32, 64, 128], tile_k: 128, warps: 4}
    code:
      products: {fitted: 0.658, range: [0.35, 1]}
      dram: {fitted: 0.688, range: [0.6, 1]}
      block_cycles: {fitted: 3090, range: [100, 10000]}
      sync_cycles: {fitted: 245, range: [10, 300]}

  - name: tuned GEMM in MX formats
    for: gemm_scaled
    needs: {core.isa: amdgpu}
    before: *quantise_blocks
    schedule: {stages: [2, 3], split_k: [1, 2, "1 + (m <= 128) * 3", "1 + (m <= 128) * 7", "1 + (m <= 32) * 15"]}
    menu:
      - {tile_m: [128, 256], tile_n: [128, 256], tile_k: 256, warps: [4, 8]}
      - {tile_m: [16, 32, 64], tile_n: [16, 32, 64, 128, 256], tile_k: [256, 512, 1024], warps: 4}
    code:
      dram: {fitted: 0.962, range: [0.6, 1]}
      start_cycles: {fitted: 9270, range: [100, 25000]}
      block_cycles: {fitted: 352, range: [100, 10000]}
      sync_cycles: {fitted: 76.4, range: [10, 300]}

  - name: tuned experts with decoded weights
    for: gemm_grouped
    needs: {core.isa: amdgpu}
    when: decodes
    schedule: {tile_m: [16, 32, 64, 128], tile_n: 128, tile_k: [128], stages: [2, 3], warps: 4}
    code:
      stores: &atomic {fitted: 0.746, range: [0.12, 1], source: the second matmul adds to its result with atomics}
      products: {fitted: 0.553, range: [0.35, 1]}
      dram: {fitted: 0.857, range: [0.6, 1]}
      start_cycles: {fitted: 11600, range: [100, 25000]}
      block_cycles: {fitted: 990, range: [100, 10000]}
      vector: {fitted: 0.883, range: [0.25, 1]}

  - name: tuned experts in 16 bits
    for: gemm_grouped
    dtypes: [fp16, bf16]
    needs: {core.isa: amdgpu}
    schedule: {tile_m: [16, 32, 64, 128], tile_n: [128, 256], tile_k: [64, 128], stages: [2, 3], warps: 4}
    code:
      stores: *atomic
      products: {fitted: 0.363, range: [0.35, 1]}
      dram: {fitted: 0.927, range: [0.6, 1]}
      start_cycles: {fitted: 127, range: [100, 25000]}
      block_cycles: {fitted: 10000, range: [100, 10000]}

  - name: tuned experts with long blocks
    for: gemm_grouped
    needs: {core.isa: amdgpu}
    when: (scaled + promotes) * (block >= 128)
    before: &quantise_rows {for: quantise, dtype: bf16, sizes: {m: ceil((batch * m + hot * hot_m) * k / 128), n: 128, of_blocks: 1}}
    sizes: {scaled: 0, promotes: 1}
    schedule: {tile_m: [16, 32, 64], tile_n: 128, tile_k: [128], stages: [2, 3], warps: 4}
    code:
      stores: *atomic
      products: {fitted: 0.985, range: [0.35, 1]}
      dram: {fitted: 0.957, range: [0.6, 1]}
      start_cycles: {fitted: 19900, range: [100, 25000]}
      block_cycles: {fitted: 100, range: [100, 10000]}

  - name: tuned experts in fp4
    for: gemm_grouped
    dtypes: [fp4, fp6]
    needs: {core.isa: amdgpu}
    before: *quantise_rows
    schedule: {tile_m: [16, 32, 64, 128], tile_n: [128, 256], tile_k: [256, 512], stages: [2, 3], warps: 4}
    code:
      stores: *atomic
      products: {fitted: 0.35, range: [0.35, 1]}
      dram: {fitted: 0.95, range: [0.6, 1]}
      start_cycles: {fitted: 11900, range: [100, 25000]}
      block_cycles: {fitted: 246, range: [100, 10000]}

  - name: tuned experts with MX weights
    for: gemm_grouped
    needs: {core.isa: amdgpu}
    when: scaled
    before: *quantise_rows
    schedule: {tile_m: [16, 32, 64, 128], tile_n: [128, 256], tile_k: [128, 256], stages: [2, 3], warps: 4}
    code:
      stores: *atomic
      products: {fitted: 0.499, range: [0.35, 1]}
      dram: {fitted: 1, range: [0.6, 1]}
      start_cycles: {fitted: 5020, range: [100, 25000]}
      block_cycles: {fitted: 6310, range: [100, 10000]}

  - name: tuned experts in 8 bits
    for: gemm_grouped
    needs: {core.isa: amdgpu}
    before: *quantise_rows
    schedule: {tile_m: [16, 32, 64, 128], tile_n: [128, 256], tile_k: [128, 256], stages: [2, 3], warps: 4}
    code:
      stores: *atomic
      products: {fitted: 0.355, range: [0.35, 1]}
      start_cycles: {fitted: 25000, range: [100, 25000]}
      block_cycles: {fitted: 8110, range: [100, 10000]}

  - name: flash attention
    for: attention_prefill
    needs: {core.isa: amdgpu}
    fitted_to_serving: true
    before: {for: gather, sizes: {m: batch * q_length, n: 2 * kv_heads * head_dim, entries: batch * q_length}}
    sizes: {pack: 1}
    schedule: {tile_q: [64, 128], tile_kv: [32, 64], stages: [1, 2], warps: 4}
    code:
      products: {fitted: 0.25, range: [0.25, 1]}

  - name: paged attention
    for: attention_decode
    needs: {core.isa: amdgpu}
    fitted_to_serving: true
    before: {for: gather, sizes: {m: batch, n: 2 * kv_heads * head_dim, entries: batch}}
    sizes: {least_rows: 16}
    schedule: {tile_kv: [64, 128], stages: [1, 2], warps: 4}
    code:
      dram: {fitted: 1, range: [0.3, 1]}
      start_cycles: {fitted: 1000, range: [1000, 30000]}

  - name: MLA decode
    for: attention_latent
    needs: {core.isa: amdgpu}
    fitted_to_serving: true
    types: {Out: bf16}
    schedule: {tile_q: [16, 32], tile_kv: [16, 32, 64], stages: [1, 2], warps: 4}
    code:
      dram: {fitted: 0.589, range: [0.3, 1]}
      products: {fitted: 0.277, range: [0.2, 1]}
      start_cycles: {fitted: 2180, range: [1000, 30000]}

collectives:
  - name: custom all-reduce, one stage
    for: all_reduce
    algorithm: one_shot
    scope: domain
    needs: {core.isa: amdgpu}
    fitted_to_serving: true
    most_bytes: &largest {value: 64 MiB, source: "recalled from its sources"}
    payload: &payload {fitted: 0.927, range: [0.3, 1]}
    trips: &trips {fitted: 5.88, range: [1, 10]}
  - name: custom all-reduce, two stages
    for: all_reduce
    algorithm: two_shot
    scope: domain
    needs: {core.isa: amdgpu}
    fitted_to_serving: true
    most_bytes: *largest
    payload: *payload
    trips: *trips
