# A 64-bit package of LPDDR5.
bandwidth: {estimate: 68 GB/s, range: [51 GB/s, 68 GB/s]}
smallest: {estimate: 4 GiB, range: [4 GiB, 8 GiB]}
largest: {estimate: 32 GiB, range: [16 GiB, 64 GiB]}
price: {estimate: 4 USD/GiB, range: [3 USD/GiB, 10 USD/GiB]}
energy: {estimate: 5 pJ/bit, range: [4 pJ/bit, 6 pJ/bit]}
carbon: {estimate: 52 g/GiB, range: [40 g/GiB, 100 g/GiB], source: "as LPDDR4 in ACT"}
interface: {estimate: 5.5 mm2, range: [4 mm2, 8 mm2], source: "LLMCompass gives 1.45 mm2 and 90 million transistors for 32 bits of DDR5"}
edge: {estimate: 6 mm, range: [3 mm, 9 mm]}
stacked: {value: false, source: how this kind is mounted}
standby: {estimate: 0.1 W, range: [0.02 W, 0.3 W], source: refresh of one package}
