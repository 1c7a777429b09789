# PyTorch, with GELU and layer norm passed through torch.compile, whose guards run on the host at each call.
source: inferred from timings, which show it on NVIDIA's chips alone
include: pytorch
routines:
  # torch.matmul keeps b by rows, unlike a linear layer, so a tile's rows are long runs in DRAM.
  - name: GEMM on row-major operands
    for: gemm
    dtypes: [fp16, bf16]
    needs: {core.style: simt, core.matrix.rate.tf32: 0.25, core.max_warps: 48}
    schedule: {tile_k: 32, stages: 3, warps: 8, split_k: [1, 2, 3, 4]}
    menu:
      - {tile_m: 128, tile_n: 256}
      - {tile_m: 256, tile_n: 128}
      - {tile_m: 128, tile_n: 128, stages: 5, warps: 4}
      - {tile_m: 64, tile_n: [64, 128], tile_k: 64, stages: 4, warps: 4}
    host: {fitted: 13 us, range: [2 us, 40 us]}

  - name: compiled elementwise
    for: elementwise
    needs: {core.style: simt, core.matrix.rate.tf32: 0.25, core.max_warps: 48}
    sizes: {m: 1, n: m * n}
    schedule: {tile_m: 1, tile_n: 1024, warps: 4}
    host: &guards {fitted: 32.5 us, range: [10 us, 60 us]}

  - name: compiled layer norm
    for: layer_norm
    needs: {core.style: simt, core.matrix.rate.tf32: 0.25, core.max_warps: 48}
    schedule: {tile_m: 1, tile_n: "min(n, 8192)", warps: 8}
    host: *guards
