# PyTorch, with GELU and layer norm passed through torch.compile, whose guards run on the host at each call.
source: inferred from timings, which show it on NVIDIA's chips alone
include: pytorch
routines:
  - name: compiled elementwise
    for: elementwise
    needs: {core.style: simt, core.matrix.rate.tf32: 0.25, core.max_warps: 48}
    sizes: {m: 1, n: m * n}
    schedule: {tile_m: 1, tile_n: 1024, warps: 4}
    host: &guards {fitted: 32.2 us, range: [10 us, 60 us]}

  - name: compiled layer norm
    for: layer_norm
    needs: {core.style: simt, core.matrix.rate.tf32: 0.25, core.max_warps: 48}
    schedule: {tile_m: 1, tile_n: "min(n, 8192)", warps: 8}
    host: *guards
