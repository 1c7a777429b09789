# TPU v1 with faster memory, a faster clock or a larger array (Jouppi et al., ISCA 2017), on stand-ins
name: TPU v1's what-ifs
workloads:  # the mix is one batch of each
  - {name: MLP0, model: stand-in-mlp0, batch: 200, weight: 200, chips: 1}
  - {name: MLP1, model: stand-in-mlp1, batch: 168, weight: 168, chips: 1}
  - {name: LSTM0, model: stand-in-lstm0, batch: 64, weight: 64, chips: 1}
  - {name: LSTM1, model: stand-in-lstm1, batch: 96, weight: 96, chips: 1}
  - {name: CNN0, model: stand-in-cnn0, batch: 8, weight: 8, chips: 1}
  - {name: CNN1, model: stand-in-cnn1, batch: 32, weight: 32, chips: 1}
designs:  # the paper compares hardware, so all software is mature
  - {chip: tpu-v1, name: tpu-v1, set: {maturity.share: 1}}
  - {chip: tpu-v1, name: bandwidth-x4, set: {maturity.share: 1, dram: {type: gddr5, bandwidth: 136 GB/s}}}
  - {chip: tpu-v1, name: clock-x1.5, set: {maturity.share: 1, clock: 1050 MHz}}
  - {chip: tpu-v1, name: array-512, set: {maturity.share: 1, core.matrix: {rows: 512, cols: 512}}}
  - {chip: tpu-v1, name: gddr5, set: {maturity.share: 1, dram: {type: gddr5, bandwidth: 184 GB/s}}}
  - chip: tpu-v1
    name: gddr5-clock-x1.5
    set: {maturity.share: 1, clock: 1050 MHz, dram: {type: gddr5, bandwidth: 184 GB/s}}
