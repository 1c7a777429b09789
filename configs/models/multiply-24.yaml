# A sample is a number of 96 bits that is multiplied 1,024 times, as in a modular power, in limbs of 24 bits.
version: 1
name: multiply-24
dtype: int24
operators:
  - {name: multiply, kernel: multiply_24, sizes: {n: batch, steps: 1024}}
