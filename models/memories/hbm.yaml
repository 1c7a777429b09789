# One stack of first-generation HBM.
bandwidth: {estimate: 175 GB/s, range: [128 GB/s, 180 GB/s], source: "TPU v2 has 700 GB/s from four"}
smallest: {estimate: 1 GiB, range: [1 GiB, 2 GiB]}
largest: {estimate: 4 GiB, range: [1 GiB, 4 GiB]}
price: {estimate: 20 USD/GiB, range: [10 USD/GiB, 30 USD/GiB]}
energy: {estimate: 6 pJ/bit, range: [4 pJ/bit, 7 pJ/bit]}
carbon: {estimate: 200 g/GiB, range: [70 g/GiB, 600 g/GiB], source: "DDR4 in ACT, with larger dies and the losses of stacking"}
interface: {estimate: 18 mm2, range: [15 mm2, 20 mm2], source: "A100 spends 90 mm2 on six stacks, by LLMCompass's die photo; newer ones are faster"}
edge: {estimate: 11 mm, range: [9 mm, 12 mm]}
stacked: {value: true, source: how this kind is mounted}
