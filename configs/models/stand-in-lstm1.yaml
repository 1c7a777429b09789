# A stand-in for Google's LSTM1: 37 fully connected and 19 vector layers, 34M weights, batch 96
# The sizes are those of Jouppi et al., ISCA 2017. The layers are assumed square and alike.
# A sample uses each weight once there, so it is one step of the recurrence.
version: 1
name: stand-in-lstm1
dtype: int8
operators:
  # The first and the last layer stand apart, since only their input and result leave the chip.
  - {name: first, kernel: gemm, sizes: {m: batch, k: 959, n: 959, with_bias: 1}}
  - {name: middle, kernel: gemm, count: 35, sizes: {m: batch, k: 959, n: 959, with_bias: 1}}
  - {name: gates, kernel: chain, count: 19, sizes: {m: batch, n: 959, steps: 1, specials: 1}}
  - {name: last, kernel: gemm, sizes: {m: batch, k: 959, n: 959, with_bias: 1}}
