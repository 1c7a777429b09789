# A stand-in for Google's LSTM0: 24 fully connected and 34 vector layers, 52M weights, batch 64
# The sizes are those of Jouppi et al., ISCA 2017. The layers are assumed square and alike.
# A sample uses each weight once there, so it is one step of the recurrence.
version: 1
name: stand-in-lstm0
dtype: int8
operators:
  # The first and the last layer stand apart, since only their input and result leave the chip.
  - {name: first, kernel: gemm, sizes: {m: batch, k: 1472, n: 1472, with_bias: 1}}
  - {name: middle, kernel: gemm, count: 22, sizes: {m: batch, k: 1472, n: 1472, with_bias: 1}}
  - {name: gates, kernel: chain, count: 34, sizes: {m: batch, n: 1472, steps: 1, specials: 1}}
  - {name: last, kernel: gemm, sizes: {m: batch, k: 1472, n: 1472, with_bias: 1}}
