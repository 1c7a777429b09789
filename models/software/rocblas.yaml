# AMD's rocBLAS: GEMMs.
source: "tiles are recalled from the names of its Tensile kernels"
routines:
  - name: Tensile SGEMM with masked loads, for a sum that ends within a vector
    for: gemm
    dtypes: fp32
    needs: {core.isa: amdgpu}
    when: (k % 8 > 0) * (k < 1024)
    schedule: {tile_m: 64, tile_n: 64, tile_k: 16, stages: 2, warps: 4, split_k: 1}
    host: &host {fitted: 15.7 us, range: [2 us, 40 us]}
    code:
      products: {fitted: 0.599, range: [0.2, 1]}

  # It picks a kernel by the size of one matmul, however large the batch.
  - name: Tensile SGEMM for too few large tiles to fill the cores
    for: gemm
    dtypes: fp32
    needs: {core.isa: amdgpu}
    when: 4 * ceil(m / 128) * ceil(n / 128) < cores
    schedule: {tile_m: [64, 128], tile_n: 64, tile_k: 16, stages: 2, warps: 4, split_k: 1}
    host: *host
    code:
      products: {fitted: 0.714, range: [0.3, 1]}
      dram: {fitted: 0.638, range: [0.4, 1]}

  - name: Tensile SGEMM
    for: gemm
    dtypes: fp32
    needs: {core.isa: amdgpu}
    schedule: {tile_k: 16, stages: 2, warps: 4, split_k: 1}
    menu:
      - {tile_m: 256, tile_n: 128}
      - {tile_m: 128, tile_n: [64, 128]}
    host: *host
    code:
      products: {fitted: 0.972, range: [0.4, 1]}
      block_cycles: {fitted: 1240, range: [100, 10000]}

  - name: Tensile GEMM
    for: gemm
    needs: {core.isa: amdgpu}
    schedule: {tile_k: 32, stages: 2, warps: 4, split_k: 1}
    menu:
      - {tile_m: 256, tile_n: [128, 256]}
      - {tile_m: 128, tile_n: 256}
    host: *host
