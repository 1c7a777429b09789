# One stack of HBM2.
bandwidth: {value: 307 GB/s, source: "Bekman, Machine Learning Engineering, 2026"}
smallest: {estimate: 4 GiB, range: [2 GiB, 4 GiB]}
largest: {estimate: 8 GiB, range: [4 GiB, 8 GiB]}
price: {estimate: 12 USD/GiB, range: [8 USD/GiB, 20 USD/GiB]}
energy: {value: 3.9 pJ/bit, source: "O'Connor et al., MICRO 2017"}
carbon: {estimate: 200 g/GiB, range: [70 g/GiB, 600 g/GiB], source: "DDR4 in ACT, with larger dies and the losses of stacking"}
interface: {estimate: 18 mm2, range: [15 mm2, 20 mm2], source: "A100 spends 90 mm2 on six stacks, by LLMCompass's die photo; newer ones are faster"}
edge: {estimate: 11 mm, range: [9 mm, 12 mm]}
stacked: {value: true, source: how this kind is mounted}
