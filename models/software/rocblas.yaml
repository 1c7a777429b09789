# AMD's rocBLAS: GEMMs.
source: "tiles are recalled from the names of its Tensile kernels"
routines:
  # Inferred from timings: it picks by one product's size, however large the batch.
  - name: Tensile SGEMM for small products
    for: gemm
    dtypes: fp32
    needs: {core.warp_size: 64}
    when: (max(m, n) <= 512) * (k > 128) * (k <= 512)
    schedule: {tile_m: 64, tile_n: 64, tile_k: 16, stages: 2, warps: 4, split_k: 1}
    host: &host {fitted: 13.8 us, range: [2 us, 40 us]}
    code:
      products: {fitted: 0.62, range: [0.2, 1]}

  - name: Tensile SGEMM
    for: gemm
    dtypes: fp32
    needs: {core.warp_size: 64}
    schedule: {tile_k: 16, stages: 2, warps: 4, split_k: 1}
    menu:
      - {tile_m: 256, tile_n: 128}
      - {tile_m: 128, tile_n: [64, 128]}
    host: *host
    code:
      products: {fitted: 0.932, range: [0.4, 1]}
      block_cycles: {fitted: 162, range: [100, 10000]}

  - name: Tensile GEMM
    for: gemm
    needs: {core.warp_size: 64}
    schedule: {tile_k: 32, stages: 2, warps: 4, split_k: 1}
    menu:
      - {tile_m: 256, tile_n: 128}
      - {tile_m: 128, tile_n: 256}
    host: *host
