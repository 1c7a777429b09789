# Google's MaxText, on XLA and Pallas: training.
source: "docs/accuracy.md: fitted to the published steps of Google's TPU recipes"
include: xla
routines:
  - name: Megablox's grouped matmul
    for: gemm_grouped
    fitted_to_serving: true
    code:
      products: {fitted: 0.38, range: [0.3, 1]}
  - name: GEMM within a compiled model
    for: gemm
    in_models_only: true
    code:
      products: {fitted: 0.77, range: [0.5, 1]}
trainer:
  source: "recalled from its recipes for TPU v6e and v7x"
  recomputes_mlp: true
  offloads: true
  overlaps_tensor: true
  overlaps_experts: false
  has_dualpipe: false
  gradient_bytes: 2
  each_exchange: {fitted: 500 us, range: [20 us, 20 ms]}
