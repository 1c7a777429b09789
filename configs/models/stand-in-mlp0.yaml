# A stand-in for Google's MLP0: 5 fully connected layers, 20M weights, batch 200
# The sizes are those of Jouppi et al., ISCA 2017. The layers are assumed square and alike.
version: 1
name: stand-in-mlp0
dtype: int8
operators:
  # The first and the last layer stand apart, since only their input and result leave the chip.
  - {name: first, kernel: gemm, sizes: {m: batch, k: 2000, n: 2000, with_bias: 1, activation: 1}}
  - {name: middle, kernel: gemm, count: 3, sizes: {m: batch, k: 2000, n: 2000, with_bias: 1, activation: 1}}
  - {name: last, kernel: gemm, sizes: {m: batch, k: 2000, n: 2000, with_bias: 1, activation: 1}}
