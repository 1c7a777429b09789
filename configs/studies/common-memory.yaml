# TPU v4i's speed against the size of its common memory (Jouppi et al., ISCA 2021), on stand-ins
name: The size of common memory
workloads:  # the mix is one batch of each
  - {name: MLP0, model: stand-in-mlp0, dtype: bf16, batch: 200, weight: 200, chips: 1, software: ideal}
  - {name: MLP1, model: stand-in-mlp1, dtype: bf16, batch: 168, weight: 168, chips: 1, software: ideal}
  - {name: CNN0, model: stand-in-cnn0, dtype: bf16, batch: 8, weight: 8, chips: 1, software: ideal}
  - {name: CNN1, model: stand-in-cnn1, dtype: bf16, batch: 32, weight: 32, chips: 1, software: ideal}
  - {name: RNN0, model: stand-in-rnn0, batch: 8, weight: 8, chips: 1, software: ideal}
  - {name: RNN1, model: stand-in-rnn1, batch: 32, weight: 32, chips: 1, software: ideal}
  - {name: BERT0, model: stand-in-bert0, batch: 128, weight: 128, chips: 1, software: ideal}
  - {name: BERT1, model: stand-in-bert1, batch: 64, weight: 64, chips: 1, software: ideal}
  - {name: ResNet-50, model: resnet-50, batch: 16, weight: 16, chips: 1, software: ideal}
  - {name: NMT, model: lstm, batch: 16, weight: 16, chips: 1, software: ideal}
designs:  # the paper compares hardware, so all code is perfect. Google publishes no volumes
  - {chip: tpu-v4i, name: tpu-v4i, set: {volume: 500000, maturity.share: 1}}
  - chip: tpu-v4i
    name: smaller
    set: {volume: 500000, maturity.share: 1}
    vary:
      on_chip.size: [0 MiB, 16 MiB, 72 MiB, 112 MiB]
