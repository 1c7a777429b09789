# A stand-in for Google's CNN1: 72 convolutions, 13 pools, 4 fully connected layers, 100M weights, batch 32
# The sizes are those of Jouppi et al., ISCA 2017. Each layer is assumed to have as many weights, and filters
# to be 3 x 3. Images of 7 x 8 positions give 1,700 uses of the mean weight in a batch, for the paper's 1,750.
version: 1
name: stand-in-cnn1
dtype: int8
operators:
  # The first and the last layer stand apart, since only their input and result leave the chip.
  - {name: first, kernel: conv,
     sizes: {batch: batch, height: 7, width: 8, in_channels: 382, out_channels: 382,
             filter_h: 3, filter_w: 3, pad_h: 1, pad_w: 1, with_bias: 1, activation: 1}}
  - {name: middle, kernel: conv, count: 71,
     sizes: {batch: batch, height: 7, width: 8, in_channels: 382, out_channels: 382,
             filter_h: 3, filter_w: 3, pad_h: 1, pad_w: 1, with_bias: 1, activation: 1}}
  - {name: pool, kernel: pool, count: 13,
     sizes: {batch: batch, height: 7, width: 8, channels: 382, filter_h: 3, filter_w: 3, pad_h: 1, pad_w: 1}}
  - {name: dense, kernel: gemm, count: 3, sizes: {m: batch, k: 1147, n: 1147, with_bias: 1, activation: 1}}
  - {name: last, kernel: gemm, sizes: {m: batch, k: 1147, n: 1147, with_bias: 1, activation: 1}}
