# A stand-in for Google's MLP1: 4 fully connected layers, 5M weights, batch 168
# The sizes are those of Jouppi et al., ISCA 2017. The layers are assumed square and alike.
version: 1
name: stand-in-mlp1
dtype: int8
operators:
  # The first and the last layer stand apart, since only their input and result leave the chip.
  - {name: first, kernel: gemm, sizes: {m: batch, k: 1118, n: 1118, with_bias: 1, activation: 1}}
  - {name: middle, kernel: gemm, count: 2, sizes: {m: batch, k: 1118, n: 1118, with_bias: 1, activation: 1}}
  - {name: last, kernel: gemm, sizes: {m: batch, k: 1118, n: 1118, with_bias: 1, activation: 1}}
