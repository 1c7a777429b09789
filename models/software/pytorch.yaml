# PyTorch: its own vector kernels, on the vendors' libraries.
source: "block shapes are recalled from its sources"
include: [rocblas, cublas, cudnn, nccl]
routines:
  - name: elementwise on ROCm
    for: elementwise
    needs: {core.isa: amdgpu}
    sizes: {m: 1, n: m * n}
    schedule: {tile_m: 1, tile_n: 1024, warps: 4}
    host: &rocm_host {fitted: 7.74 us, range: [1 us, 30 us]}
    code: {dram: {fitted: 0.515, range: [0.2, 1]}}

  - name: softmax on ROCm
    for: softmax
    needs: {core.isa: amdgpu}
    schedule: {tile_m: 1, tile_n: "min(n, 1024)", warps: 4}
    host: *rocm_host
    code: {dram: {fitted: 0.425, range: [0.1, 1]}}

  - name: layer norm on ROCm
    for: layer_norm
    needs: {core.isa: amdgpu}
    schedule: {tile_m: 1, tile_n: "min(n, 1024)", warps: 4}
    host: {fitted: 27.5 us, range: [1 us, 60 us]}
    code: {dram: {fitted: 0.528, range: [0.1, 1]}}

  - name: vectorised elementwise
    for: elementwise
    needs: {core.style: simt}
    sizes: {m: 1, n: m * n}
    schedule: {tile_m: 1, tile_n: 1024, warps: 4}

  - name: softmax in a warp
    for: softmax
    needs: {core.style: simt}
    when: n <= 1024
    schedule: {tile_m: 4, tile_n: n, warps: 4}

  - name: softmax in a block
    for: softmax
    needs: {core.style: simt}
    schedule: {tile_m: 1, tile_n: "min(4096, n / 2)", warps: 16}
    code:
      dram: {fitted: 0.879, range: [0.3, 1]}

  - name: layer norm
    for: layer_norm
    needs: {core.style: simt}
    schedule: {tile_m: 1, tile_n: "min(n, 8192)", warps: 8}
