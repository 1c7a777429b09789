# A stand-in for Google's CNN0: 16 convolutions, 8M weights, batch 8, 2,888 uses of each weight in a batch
# The sizes are those of Jouppi et al., ISCA 2017. The layers are assumed alike, with filters of 3 x 3.
# An image then has 2,888 / 8 = 19 x 19 positions.
version: 1
name: stand-in-cnn0
dtype: int8
operators:
  # The first and the last layer stand apart, since only their input and result leave the chip.
  - {name: first, kernel: conv,
     sizes: {batch: batch, height: 19, width: 19, in_channels: 236, out_channels: 236,
             filter_h: 3, filter_w: 3, pad_h: 1, pad_w: 1, with_bias: 1, activation: 1}}
  - {name: middle, kernel: conv, count: 14,
     sizes: {batch: batch, height: 19, width: 19, in_channels: 236, out_channels: 236,
             filter_h: 3, filter_w: 3, pad_h: 1, pad_w: 1, with_bias: 1, activation: 1}}
  - {name: last, kernel: conv,
     sizes: {batch: batch, height: 19, width: 19, in_channels: 236, out_channels: 236,
             filter_h: 3, filter_w: 3, pad_h: 1, pad_w: 1, with_bias: 1, activation: 1}}
