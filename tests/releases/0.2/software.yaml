include: [vllm]
server:
  - {admission: whole_answer, block_tokens: 32, caches_prefixes: true, each_kernel: 1 us}
trainer:
  - {gradient_bytes: 2, overlaps_tensor: true}
