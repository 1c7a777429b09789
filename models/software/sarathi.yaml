# Sarathi-Serve of 2024: vLLM's early vector kernels, on the cuBLAS of CUDA 12.1.
source: "tiles are recalled from their sources, and from the names of kernels in profiles"
include: pytorch
routines:
  - name: early warp-group GEMM
    for: gemm
    dtypes: [fp16, bf16]
    needs: {core.matrix.instruction.asynchronous: true}
    persistent: true
    schedule: {tile_k: 64, warps: 8, split_k: 1}
    menu:
      - {tile_m: 128, tile_n: 256, stages: 4}
      - {tile_m: 256, tile_n: 128, stages: 4}
      - {tile_m: 128, tile_n: 128, stages: 6}
      - {tile_m: 64, tile_n: [64, 128], stages: 8, warps: 4}
      - {tile_m: 128, tile_n: 64, stages: 8}
    code:
      start_cycles: {fitted: 4060, range: [360, 14000]}

  - name: RMS norm
    for: rms_norm
    needs: {core.style: simt}
    schedule: {tile_m: 1, tile_n: ceil(n / ceil(n / 4096)), warps: 32}
    code:
      vector: {fitted: 0.963, range: [0.2, 1]}
      dram: {fitted: 0.628, range: [0.3, 1]}

  - name: SiLU and multiply
    for: gated_activation
    needs: {core.style: simt}
    schedule: {tile_m: 1, tile_n: 1024, turns: ceil(n / 1024), warps: 32}
    code:
      vector: {fitted: 1, range: [0.1, 1]}
