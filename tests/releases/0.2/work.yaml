version: 1
workloads: [{model: lstm, batch: 4}]
designs: [l4, chip.yaml]
demand: {work: 1e12 samples, deadline: 100 days}
confirm: 2
