# NVIDIA's Megatron-Core, on Transformer Engine and cuDNN: training.
source: "docs/accuracy.md: fitted to Megatron-Bridge's published steps"
include: [open-kernels, deepep, cublas, cudnn]
routines:
  - name: grouped GEMM
    for: gemm_grouped
    fitted_to_serving: true
    code:
      products: {fitted: 0.45, range: [0.45, 1], source: "on its bound, below which it would stand for other losses"}
  - name: GEMM in fp8
    for: gemm
    dtypes: fp8
    fitted_to_serving: true
    code: &narrow
      products: {fitted: 0.607, range: [0.25, 1]}
  - {name: GEMM with scales, for: gemm_scaled, fitted_to_serving: true, code: *narrow}
  - name: fused attention
    for: attention_prefill
    fitted_to_serving: true
    code: &attention
      products: {fitted: 0.8, range: [0.5, 1]}
  - {name: its gradients, for: attention_backward, fitted_to_serving: true, code: *attention}
trainer:
  source: "Megatron-Core's documentation"
  overlaps_tensor: true
  tensor_pieces: 4
  collective_cores: 16
  overlaps_experts: true
  has_dualpipe: false
  offloads: true
  gradient_bytes: {value: 2, source: "recalled: Megatron-Bridge's recipes for speed reduce gradients in bf16"}
  hidden_exchange: {fitted: 1, range: [0.2, 1]}
  each_kernel: {fitted: 5.4 us, range: [1 us, 60 us]}
  each_exchange: {fitted: 1.94 ms, range: [20 us, 3 ms]}
