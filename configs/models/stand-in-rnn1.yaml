# A stand-in for Google's RNN1: 120 MB of weights, batch 32
# The sizes are those of Jouppi et al., ISCA 2021. LSTM layers of width 1,024 are assumed, and 50 steps, since
# common memory spares 98% of its traffic there.
version: 1
name: stand-in-rnn1
dtype: bf16
operators:
  # Only the first and the last operator's tensors enter and leave the chip.
  - {name: start, kernel: chain, sizes: {m: batch, n: 2048}}
  # One product takes a step's input and the state, and gives the four gates.
  - name: gates
    kernel: gemm
    count: 7
    steps: 50
    sizes: {m: batch, k: 2048, n: 4096, with_bias: 1}
  - name: cell
    kernel: chain
    count: 7
    steps: 50
    sizes: {m: batch, n: 1024, steps: 10, specials: 5}
  - {name: end, kernel: chain, sizes: {m: batch, n: 1024}}
