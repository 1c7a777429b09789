# vLLM with per-tensor fp8 experts whose weights lie along the wrong axis, so that Hopper gathers them byte by byte.
source: "inferred from aiconfigurator's timings, in which these take twice as long as experts in bf16"
include: vllm
routines:
  - name: strided fp8 experts, for few tokens
    for: gemm_grouped
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    unless: {core.tensor_memory.size: 1 KiB}
    when: (promotes + decodes == 0) * (max(m, hot_m) <= 64)
    before: &helpers
      - {for: quantise, dtype: bf16, sizes: {m: ceil((batch * m + hot * hot_m) * k / 128), n: 128, of_blocks: 1}}
      - {for: gated_activation, dtype: bf16, when: gated, sizes: {m: batch * m + hot * hot_m, n: "max(1, n / 2)"}}
    sizes: {gated: 0}
    schedule: {tile_m: [16, 64], tile_n: [64, 128], tile_k: 128, stages: [3, 4], warps: 4}
    code:
      loads: {fitted: 0.049, range: [0.025, 0.12]}
      start_cycles: {fitted: 13600, range: [300, 30000]}

  - name: strided fp8 experts
    for: gemm_grouped
    dtypes: fp8
    needs: {core.matrix.instruction.asynchronous: true}
    unless: {core.tensor_memory.size: 1 KiB}
    when: promotes + decodes == 0
    before: *helpers
    sizes: {gated: 0}
    schedule: {tile_m: 128, tile_n: [128, 256], tile_k: 128, stages: [3, 4], warps: 8}
    code:
      loads: {fitted: 0.119, range: [0.03, 1]}
      start_cycles: {fitted: 1720, range: [300, 30000]}
