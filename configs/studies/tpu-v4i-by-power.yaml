# TPU v4i against TPU v3 and T4 by system power (Jouppi et al., ISCA 2021), on stand-ins
name: TPU v4i by system power
workloads:  # the mix is one batch of each
  - {name: MLP0, model: stand-in-mlp0, dtype: bf16, batch: 200, weight: 200, chips: 1, software: ideal}
  - {name: MLP1, model: stand-in-mlp1, dtype: bf16, batch: 168, weight: 168, chips: 1, software: ideal}
  - {name: CNN0, model: stand-in-cnn0, dtype: bf16, batch: 8, weight: 8, chips: 1, software: ideal}
  - {name: CNN1, model: stand-in-cnn1, dtype: bf16, batch: 32, weight: 32, chips: 1, software: ideal}
  - {name: RNN0, model: stand-in-rnn0, batch: 8, weight: 8, chips: 1, software: ideal}
  - {name: RNN1, model: stand-in-rnn1, batch: 32, weight: 32, chips: 1, software: ideal}
  - {name: BERT0, model: stand-in-bert0, batch: 128, weight: 128, chips: 1, software: ideal}
  - {name: BERT1, model: stand-in-bert1, batch: 64, weight: 64, chips: 1, software: ideal}
  # For MLPerf. The TPUs ran it in bf16, and T4 in the narrower or native type.
  - {name: ResNet-50, model: resnet-50, batch: 16, weight: 16, chips: 1, software: ideal}
  - {name: ResNet-50 int8, model: resnet-50, dtype: int8, batch: 16, weight: 16, chips: 1, software: ideal}
  - {name: NMT, model: lstm, batch: 16, weight: 16, chips: 1, software: ideal}
  - {name: NMT fp16, model: lstm, dtype: fp16, batch: 16, weight: 16, chips: 1, software: ideal}
designs:  # the paper compares hardware, so all code is perfect. Google publishes no volumes
  - {chip: tpu-v3, name: tpu-v3, set: {volume: 500000, maturity.share: 1}}
  - {chip: tpu-v4i, name: tpu-v4i, set: {volume: 500000, maturity.share: 1}}
  - {chip: t4, name: t4, set: {maturity.share: 1}}
  - {chip: tpu-v2, name: tpu-v2, set: {volume: 500000, maturity.share: 1}}
