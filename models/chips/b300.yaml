about: NVIDIA B300 (Blackwell Ultra), in an HGX server of eight
source: "NVIDIA's datasheet, and the system files of ai-dynamo/aiconfigurator"
base: b200
core.matrix.rate.fp4: {value: 6, source: "derived from the datasheet's 13,500 TFLOP/s"}
core.matrix.rate.int8: {value: 0.067, source: "derived from the datasheet's 153 Top/s"}
core.matrix.rate.fp64: {estimate: 0.0005, range: [0.0004, 0.001], source: "recalled: 1.2 to 1.4 TFLOP/s"}
core.issue.fp64: {estimate: 64, range: [32, 64], source: likewise}
core.issue.special: {value: 4, source: "NVIDIA: twice the exponentials of B200"}
dram: {size: 288 GiB, bandwidth: 7750 GB/s, stacks: 8, visible: {value: 0.9326, source: "aiconfigurator: 275,040 MiB"}}
network.bandwidth: 100 GB/s
die_area: {estimate: 1600 mm2, range: [1500 mm2, 1680 mm2], source: as on b200}
tdp: {value: 1100 W, range: [1000 W, 1200 W], source: aiconfigurator}
price: {estimate: 46000 USD, range: [40000 USD, 53000 USD]}
host:
  power: {estimate: 5700 W, range: [4500 W, 6500 W], source: "recalled: a server of 14.5 kW, less eight chips"}
  price: {estimate: 40000 USD, range: [28000 USD, 60000 USD]}
