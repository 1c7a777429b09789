# NVIDIA's cuBLAS: GEMMs.
source: "tiles are recalled from the names of its kernels in profiles; how it picks among them is not published"
routines:
  - name: SGEMM
    for: gemm
    dtypes: fp32
    needs: {core.style: simt}
    schedule: {tile_k: 8, stages: 3, split_k: [1, 2, 4, 8, 16, 32]}
    menu:
      - {tile_m: 128, tile_n: 128, warps: 8}
      - {tile_m: 128, tile_n: 64, warps: 4}
      - {tile_m: 64, tile_n: 128, warps: 4}
      - {tile_m: 64, tile_n: 64, warps: 2}
      - {tile_m: 128, tile_n: "32 + (n > 32) * 32", tile_k: 32, stages: 2, warps: 8}
      - {tile_m: "32 + (m > 32) * 32", tile_n: 128, tile_k: 32, stages: 2, warps: 4}
    host: &host {fitted: 8.13 us, range: [2 us, 40 us]}
    code:
      products: {fitted: 0.82, range: [0.6, 1]}

  - name: GEMM in tensor memory
    for: gemm
    dtypes: [fp16, bf16, fp8, int8]
    needs: {core.tensor_memory.size: 1 KiB}
    persistent: true
    schedule: {warps: 8, split_k: [1, 2, 4, 8, 16, 32, 64]}
    menu:
      - {tile_m: [128, 256], tile_n: [128, 256], tile_k: 64, stages: [4, 6]}
      - {tile_m: [64, 96, 128, 192], tile_n: [32, 64, 128, 192], tile_k: 64, stages: 6}
      - {tile_m: "min(64, ceil(m / 8) * 8)", tile_n: [32, 64, 128, 256], tile_k: 128, stages: [4, 8]}
    host: *host
    code:
      dram: {fitted: 0.803, range: [0.6, 1]}

  - name: warp-group GEMM
    for: gemm
    dtypes: [fp16, bf16, fp8, int8]
    needs: {core.matrix.instruction.asynchronous: true}
    schedule: {tile_k: 64, warps: 8, split_k: [1, 2, 3, 4, 6, 8, 12, 16]}
    menu:
      - {tile_m: 128, tile_n: 256, stages: 4}
      - {tile_m: 256, tile_n: 128, stages: 4}
      - {tile_m: 256, tile_n: 256, stages: 3, warps: 16}
      - {tile_m: 192, tile_n: [128, 192], stages: 4, warps: 12}
      - {tile_m: 128, tile_n: 192, stages: 5}
      - {tile_m: [96, 128], tile_n: 128, stages: 6}
      - {tile_m: [48, 80, 96], tile_n: 64, stages: 8, warps: 4}
      - {tile_m: [72, 80, 112, 144, 160], tile_n: 128, stages: 5}
      - {tile_m: [104, 144, 160], tile_n: 256, stages: 4}
      - {tile_m: 128, tile_n: 64, stages: 8}
      - {tile_m: "min(64, ceil(m / 8) * 8)", tile_n: 256, stages: 5}
      - {tile_m: "min(64, ceil(m / 8) * 8)", tile_n: [128, 192], stages: 6, warps: 4}
      - {tile_m: [8, 16, 32, 64], tile_n: 64, stages: 12, warps: 4}
    persistent: true
    host: *host
    code:
      start_cycles: {fitted: 766, range: [30, 3000]}

  - name: GEMM with asynchronous copies
    for: gemm
    needs: {core.style: simt, core.dma.through_registers: false}
    schedule: {warps: 4, split_k: [1, 2, 3, 4, 6, 8, 12, 16, 24, 32]}
    menu:
      - {tile_m: 128, tile_n: 256, tile_k: 32, stages: 3, warps: 8}
      - {tile_m: 256, tile_n: 128, tile_k: 32, stages: 3, warps: 8}
      - {tile_m: 128, tile_n: 128, tile_k: 32, stages: 5}
      - {tile_m: 64, tile_n: 256, tile_k: 32, stages: 4}
      - {tile_m: 128, tile_n: 64, tile_k: 64, stages: 4}
      - {tile_m: 64, tile_n: 128, tile_k: 64, stages: 4}
      - {tile_m: 64, tile_n: 64, tile_k: 64, stages: 6}
    host: *host
    code:
      dram: {fitted: 0.847, range: [0.7, 1]}
      sync_cycles: {fitted: 62.6, range: [10, 300]}

  - name: GEMM with two buffers
    for: gemm
    needs: {core.style: simt}
    schedule: {tile_k: 32, stages: 2, warps: 4, split_k: [1, 2, 4, 8, 16]}
    menu:
      - {tile_m: 128, tile_n: 256, warps: 8}
      - {tile_m: 256, tile_n: 128, warps: 8}
      - {tile_m: 256, tile_n: 64}
      - {tile_m: [64, 128], tile_n: [64, 128]}
    host: *host
    code:
      block_cycles: {fitted: 1420, range: [100, 8000]}
