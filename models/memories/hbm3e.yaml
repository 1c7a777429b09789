# One stack of HBM3e.
bandwidth: {value: 1229 GB/s, source: "Bekman, Machine Learning Engineering, 2026"}
smallest: {estimate: 24 GiB, range: [16 GiB, 24 GiB]}
largest: {estimate: 36 GiB, range: [18 GiB, 36 GiB]}
price: {estimate: 15 USD/GiB, range: [8 USD/GiB, 18.5 USD/GiB], source: "from Silicon Analysts' bills of materials"}
energy: {estimate: 3.5 pJ/bit, range: [3 pJ/bit, 4 pJ/bit]}
carbon: {estimate: 200 g/GiB, range: [70 g/GiB, 600 g/GiB], source: "DDR4 in ACT, with larger dies and the losses of stacking"}
interface: {estimate: 18 mm2, range: [15 mm2, 20 mm2], source: "A100 spends 90 mm2 on six stacks, by LLMCompass's die photo; newer ones are faster"}
edge: {estimate: 11 mm, range: [9 mm, 12 mm]}
stacked: {value: true, source: how this kind is mounted}
