about: "NVIDIA H800 SXM: an H100 with fewer links and little fp64"
source: "NVIDIA's datasheet, and alibaba/InferSim"
base: h100-sxm5
core.matrix.rate.fp64: {estimate: 0.001, range: [0.0008, 0.002], source: "recalled: 1 TFLOP/s"}
core.issue.fp64: {estimate: 64, range: [32, 64], source: likewise}
links.count: 8
die_area: 814 mm2
tdp: {estimate: 700 W, range: [600 W, 700 W]}
price: {estimate: 30000 USD, range: [25000 USD, 35000 USD]}
