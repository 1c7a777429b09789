# A stand-in for Google's BERT1: 93 MB with a table of 63 MiB, batch 64
# The sizes are those of Jouppi et al., ISCA 2021. BERT-base's layers and 32 tokens in a sample are assumed.
version: 1
name: stand-in-bert1
dtype: bf16
axes: {sequence: 32}
operators:
  - {name: embed, kernel: gather, sizes: {m: batch * sequence, n: 768, entries: 43008}}
  - {name: qkv, kernel: gemm, count: 2, sizes: {m: batch * sequence, k: 768, n: 2304, with_bias: 1}}
  - {name: attention, kernel: attention_prefill, count: 2, inputs: [qkv, qkv, qkv],
     sizes: {batch: batch, heads: 12, kv_heads: 12, head_dim: 64,
             q_length: sequence, kv_length: sequence, causal: 0}}
  - {name: project, kernel: gemm, count: 2, inputs: [attention, embed],
     sizes: {m: batch * sequence, k: 768, n: 768, with_bias: 1, with_residual: 1}}
  - {name: first_norm, kernel: layer_norm, count: 2, sizes: {m: batch * sequence, n: 768}}
  - {name: up, kernel: gemm, count: 2,
     sizes: {m: batch * sequence, k: 768, n: 3072, with_bias: 1, activation: 2}}
  - {name: down, kernel: gemm, count: 2, inputs: [up, first_norm],
     sizes: {m: batch * sequence, k: 3072, n: 768, with_bias: 1, with_residual: 1}}
  - {name: second_norm, kernel: layer_norm, count: 2, sizes: {m: batch * sequence, n: 768}}
  - {name: pooler, kernel: gemm, sizes: {m: batch, k: 768, n: 768, with_bias: 1}}
