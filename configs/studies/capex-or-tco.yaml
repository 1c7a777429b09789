# One design at several clocks, in rented space: the cheapest to buy is not the cheapest to own.
name: Purchase price or cost of ownership
workloads:
  - {model: bert-large, task: infer, sequence: 384, batch: 32, chips: 1}
designs:
  - chip: tpu-v4i
    name: own
    set: {core.matrix.count: 8, dram: {type: hbm2e, size: 32 GiB, bandwidth: 1200 GB/s}}
    vary:
      clock: {from: 0.8 GHz, to: 2 GHz, step: 0.2 GHz}
datacenter: {base: colocation, years: 5}
