about: "NVIDIA GB300: one Blackwell Ultra GPU of an NVL72 rack"
source: "NVIDIA's datasheet, and the system files of ai-dynamo/aiconfigurator"
base: gb200
core.matrix.rate.fp4: {value: 6, source: "derived from the datasheet's 15,000 TFLOP/s"}
core.matrix.rate.int8: {value: 0.067, source: "derived from the datasheet's 165 Top/s"}
core.matrix.rate.fp64: {estimate: 0.0005, range: [0.0004, 0.001], source: "recalled: 1.2 to 1.4 TFLOP/s"}
core.issue.fp64: {estimate: 64, range: [32, 64], source: likewise}
core.issue.special: {value: 4, source: "NVIDIA: twice the exponentials of B200"}
dram: {size: 288 GiB, stacks: 8, visible: {value: 0.9637, source: "aiconfigurator: 284,208 MiB"}}
network.bandwidth: 100 GB/s
die_area: {estimate: 1600 mm2, range: [1500 mm2, 1680 mm2], source: as on b200}
tdp: 1400 W
price: {estimate: 42000 USD, range: [35000 USD, 53000 USD], source: "Morgan Stanley, May 2026, gives the low end"}
host:
  power: {value: 1900 W, source: "derived from a rack of 135 kW, less its 72 chips"}
  price: {estimate: 54000 USD, range: [30000 USD, 82000 USD], source: "a rack of $4.0M, less its 72 chips"}
