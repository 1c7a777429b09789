# A 32-bit package of LPDDR4X.
bandwidth: {value: 17 GB/s, source: "JEDEC's 4,266 Mb/s a pin"}
smallest: {estimate: 0.5 GiB, range: [0.25 GiB, 1 GiB]}
largest: {estimate: 8 GiB, range: [4 GiB, 8 GiB]}
price: {estimate: 4 USD/GiB, range: [2 USD/GiB, 12 USD/GiB]}
energy: {estimate: 7 pJ/bit, range: [5 pJ/bit, 10 pJ/bit]}
carbon: {value: 52 g/GiB, source: "ACT (Gupta et al., ISCA 2022)"}
interface: {estimate: 2 mm2, range: [1.5 mm2, 4 mm2], source: "LLMCompass gives 1.45 mm2 and 90 million transistors for 32 bits of DDR5"}
edge: {estimate: 3 mm, range: [1.5 mm, 4.5 mm]}
stacked: {value: false, source: how this kind is mounted}
standby: {estimate: 0.1 W, range: [0.02 W, 0.3 W], source: refresh of one package}
