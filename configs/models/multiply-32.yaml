# A sample is a number of 96 bits that is multiplied 1,024 times, as in a modular power, in limbs of 32 bits.
version: 1
name: multiply-32
dtype: int32
operators:
  - {name: multiply, kernel: multiply_32, sizes: {n: batch, steps: 1024}}
