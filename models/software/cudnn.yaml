# NVIDIA's cuDNN: convolutions.
source: "tiles are recalled from the names of its kernels in profiles"
routines:
  # Each 2 x 2 outputs take 16 products from a 4 x 4 patch. `code.products` stands for the transforms.
  - name: fp32 Winograd
    for: conv
    dtypes: fp32
    needs: {core.style: simt}
    when: (filter_h == 3) * (filter_w == 3) * (stride_h * stride_w * dilation_h * dilation_w == 1) * (in_channels >= 16 * groups)
    sizes: {height: height + 1, width: width + 1, filter_h: 4, filter_w: 4, stride_h: 2, stride_w: 2}
    schedule: {tile_m: 64, tile_n: 64, tile_k: 32, stages: 2, warps: 4, split_k: [1, 2, 4]}
    code:
      products: {fitted: 0.849, range: [0.3, 1]}
      start_cycles: &start {fitted: 18000, range: [2000, 30000]}

  - name: fp32 implicit GEMM
    for: conv
    dtypes: fp32
    needs: {core.style: simt}
    schedule: {tile_m: 128, tile_k: 8, stages: 3, split_k: 1}
    menu:
      - {tile_n: 128, warps: 8}
      - {tile_n: [32, 64], warps: 4}
    code:
      start_cycles: *start

  - name: implicit GEMM, with channels padded to eight
    for: conv
    needs: {core.style: simt}
    sizes: {in_channels: ceil(in_channels / (8 * groups)) * 8 * groups}
    schedule: {tile_k: 32, stages: 2, warps: 4, split_k: [1, 2, 4]}
    menu:
      - {tile_m: 256, tile_n: 128, warps: 8}
      - {tile_m: 128, tile_n: [64, 128]}
      - {tile_m: 256, tile_n: [32, 64]}
    code:
      products: {fitted: 0.87, range: [0.4, 1]}
      block_cycles: {fitted: 4190, range: [100, 10000]}
