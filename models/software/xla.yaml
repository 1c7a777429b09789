# Google's XLA and Pallas.
source: "tiles are inferred from timings and from the defaults of Tokamax"
routines:
  - name: GEMM in fp16, which integer instructions convert
    for: gemm
    dtypes: fp16
    needs: {core.style: systolic}
    schedule:
      tile_k: ["min(ceil(k / 8) * 8, ceil(k / (ceil(k / 1024) * 128)) * 128)"]
      stages: 1
      split_k: 1
    menu:
      - tile_m: "ceil(m / (cores * ceil(m / (512 * cores)) * 8)) * 8"
        tile_n: "ceil(n / (ceil(n / 1024) * 128)) * 128"
      - tile_m: "ceil(m / (ceil(m / 512) * 8)) * 8"
        tile_n: "ceil(n / (cores * ceil(n / (1024 * cores)) * 128)) * 128"
    code:
      dram: {fitted: 0.724, range: [0.4, 1]}

  - name: matrix times vector
    for: gemm
    needs: {core.style: systolic}
    when: (min(m, n) == 1) * (k > 1)
    on_lanes: true
    schedule: &windows
      tile_m: ["min(ceil(m / 8) * 8, ceil(m / (ceil(m / 512) * 128)) * 128)", "min(ceil(m / 8) * 8, ceil(m / (ceil(m / 1024) * 128)) * 128)", "min(ceil(m / 8) * 8, ceil(m / (ceil(m / 4096) * 128)) * 128)"]
      tile_n: ["min(ceil(n / 8) * 8, ceil(n / (ceil(n / 512) * 128)) * 128)", "min(ceil(n / 8) * 8, ceil(n / (ceil(n / 1024) * 128)) * 128)", "min(ceil(n / 8) * 8, ceil(n / (ceil(n / 4096) * 128)) * 128)"]
      tile_k: ["min(ceil(k / 8) * 8, ceil(k / (ceil(k / 1024) * 128)) * 128)", "min(ceil(k / 8) * 8, ceil(k / (ceil(k / 4096) * 128)) * 128)"]
      stages: 2
      split_k: 1
    code:
      products: {fitted: 0.788, range: [0.1, 1]}
      start_cycles: {fitted: 1390, range: [90, 3600]}

  - name: GEMM
    for: gemm
    needs: {core.style: systolic}
    schedule: *windows

  - name: splash attention
    for: attention_prefill
    needs: {core.style: systolic}
    before:
      - {for: elementwise, sizes: {m: batch * (heads * q_length + kv_heads * kv_length), n: head_dim}}
    sizes: {pack: 1}
    schedule: {tile_q: "min(q_length, 1024)", tile_kv: "min(kv_length, 1024)", stages: 2, interleave: 1}
    code:
      products: {fitted: 0.812, range: [0.5, 1]}
      vector: {fitted: 0.681, range: [0.2, 1]}

  - name: relayout
    for: elementwise
    needs: {core.style: systolic}
    schedule: {tile_m: "min(m, 2048)", tile_n: "min(n, 1024)", stages: 2}
    code:
      dram: {fitted: 0.808, range: [0.2, 1]}

  - name: Mosaic GPU attention
    for: attention_prefill
    needs: {core.matrix.instruction.asynchronous: true}
    sizes: {pack: 1}
    schedule: {tile_q: 128, tile_kv: "min(128, 16384 / head_dim)", stages: 2, warps: 8}
    code:
      products: {fitted: 0.917, range: [0.5, 1]}
      vector: {fitted: 0.529, range: [0.2, 1]}
      start_cycles: {fitted: 2320, range: [500, 72000]}
      block_cycles: {fitted: 2080, range: [100, 10000]}
