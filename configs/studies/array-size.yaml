# One array of 256 x 256, four of 128 or sixteen of 64, on convolutions (Jouppi et al., CACM 63(7), 2020)
name: The size of the arrays
workloads:  # the mix is one batch of each
  - {name: ResNet-50, model: resnet-50, batch: 16, weight: 16, chips: 1, software: ideal}
  - {name: CNN0, model: stand-in-cnn0, dtype: bf16, batch: 8, weight: 8, chips: 1, software: ideal}
  - {name: CNN1, model: stand-in-cnn1, dtype: bf16, batch: 32, weight: 32, chips: 1, software: ideal}
designs:  # the paper compares hardware, so all code is perfect. Google publishes no volumes
  - {chip: tpu-v4i, name: 1x256, set: {volume: 500000, maturity.share: 1, core.matrix: {count: 1, rows: 256, cols: 256}}}
  - {chip: tpu-v4i, name: 4x128, set: {volume: 500000, maturity.share: 1}}
  - {chip: tpu-v4i, name: 16x64, set: {volume: 500000, maturity.share: 1, core.matrix: {count: 16, rows: 64, cols: 64}}}
