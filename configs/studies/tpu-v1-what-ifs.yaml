# TPU v1 with faster memory, a faster clock or a larger array (Jouppi et al., ISCA 2017), on stand-ins
name: TPU v1's what-ifs
workloads:  # the mix is one batch of each
  - {name: MLP0, model: stand-in-mlp0, batch: 200, weight: 200, chips: 1, software: ideal}
  - {name: MLP1, model: stand-in-mlp1, batch: 168, weight: 168, chips: 1, software: ideal}
  - {name: LSTM0, model: stand-in-lstm0, batch: 64, weight: 64, chips: 1, software: ideal}
  - {name: LSTM1, model: stand-in-lstm1, batch: 96, weight: 96, chips: 1, software: ideal}
  - {name: CNN0, model: stand-in-cnn0, batch: 8, weight: 8, chips: 1, software: ideal}
  - {name: CNN1, model: stand-in-cnn1, batch: 32, weight: 32, chips: 1, software: ideal}
designs:  # the paper compares hardware, so all code is perfect. Google publishes no volumes
  - {chip: tpu-v1, name: tpu-v1, set: {volume: 500000, maturity.share: 1}}
  - {chip: tpu-v1, name: bandwidth-x4, set: {volume: 500000, maturity.share: 1, dram: {type: gddr5, bandwidth: 136 GB/s}}}
  - {chip: tpu-v1, name: clock-x1.5, set: {volume: 500000, maturity.share: 1, clock: 1050 MHz}}
  - {chip: tpu-v1, name: array-512, set: {volume: 500000, maturity.share: 1, core.matrix: {rows: 512, cols: 512}}}
  - {chip: tpu-v1, name: gddr5, set: {volume: 500000, maturity.share: 1, dram: {type: gddr5, bandwidth: 184 GB/s}}}
  - chip: tpu-v1
    name: gddr5-clock-x1.5
    set: {volume: 500000, maturity.share: 1, clock: 1050 MHz, dram: {type: gddr5, bandwidth: 184 GB/s}}
