# Four LSTM layers of width 1024
version: 1
name: lstm
dtype: bf16
axes: {sequence: 64, width: 1024, layers: 4}
operators:
  # A layer's inputs are all known before it starts, so one product takes them together.
  - name: inputs
    kernel: gemm
    count: layers
    sizes: {m: batch * sequence, k: width, n: 4 * width, with_bias: 1}
  - name: state
    kernel: gemm
    count: layers
    steps: sequence
    inputs: [input, inputs]
    sizes: {m: batch, k: width, n: 4 * width, with_residual: 1}
  # Four gates and the old cell, through three sigmoids and two tanhs.
  - name: cell
    kernel: chain
    count: layers
    steps: sequence
    sizes: {m: batch, n: width, inputs: 5, steps: 6, specials: 5}
