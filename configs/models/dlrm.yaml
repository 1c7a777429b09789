# A DLRM recommender, with 26 embedding tables
version: 1
name: dlrm
dtype: bf16
# The shape is MLPerf's first. Its tables differ in length; these have about their mean, and take 47 GB.
axes: {tables: 26, entries: 7000000}
operators:
  - {name: bottom1, kernel: gemm, sizes: {m: batch, k: 13, n: 512, with_bias: 1, activation: 1}}
  - {name: bottom2, kernel: gemm, sizes: {m: batch, k: 512, n: 256, with_bias: 1, activation: 1}}
  - {name: bottom3, kernel: gemm, sizes: {m: batch, k: 256, n: 128, with_bias: 1, activation: 1}}
  # One launch looks up all the tables.
  - {name: lookup, kernel: gather, inputs: [input], sizes: {m: batch * tables, n: 128, entries: tables * entries}}
  # The product of each pair of features. The distinct pairs go on, beside the dense feature.
  - name: interact
    kernel: gemm
    inputs: [lookup, bottom3]
    weights: []
    sizes: {batch: batch, m: tables + 1, k: 128, n: tables + 1}
  - {name: top1, kernel: gemm, sizes: {m: batch, k: tables * (tables + 1) / 2 + 128, n: 1024, with_bias: 1, activation: 1}}
  - {name: top2, kernel: gemm, sizes: {m: batch, k: 1024, n: 1024, with_bias: 1, activation: 1}}
  - {name: top3, kernel: gemm, sizes: {m: batch, k: 1024, n: 512, with_bias: 1, activation: 1}}
  - {name: top4, kernel: gemm, sizes: {m: batch, k: 512, n: 256, with_bias: 1, activation: 1}}
  - {name: score, kernel: gemm, sizes: {m: batch, k: 256, n: 1, with_bias: 1}}
