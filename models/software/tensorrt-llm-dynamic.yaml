# TensorRT-LLM with no activation scales in the checkpoint, so that it first searches each input for its largest element.
source: "recalled from its sources"
include: tensorrt-llm
routines:
  - name: one scale for the tensor
    for: quantise
    needs: {core.style: simt}
    when: of_blocks == 0
    schedule: {tile_m: 1, tile_n: n, warps: 8}
    code:
      dram: {fitted: 0.503, range: [0.3, 1]}
      vector: {fitted: 0.614, range: [0.1, 1]}
      start_cycles: {fitted: 13900, range: [1800, 27000]}
