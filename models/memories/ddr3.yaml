# A 64-bit channel of DDR3.
bandwidth: {estimate: 17.1 GB/s, range: [12.8 GB/s, 17.1 GB/s]}
smallest: {estimate: 2 GiB, range: [1 GiB, 4 GiB]}
largest: {estimate: 16 GiB, range: [8 GiB, 32 GiB]}
price: {estimate: 4 USD/GiB, range: [2 USD/GiB, 8 USD/GiB]}
energy: {value: 20 pJ/bit, source: "Jouppi et al., ISCA 2021, Table 2"}
carbon: {estimate: 100 g/GiB, range: [60 g/GiB, 350 g/GiB], source: "from DDR4 in ACT"}
interface: {estimate: 5.5 mm2, range: [4 mm2, 8 mm2], source: "LLMCompass gives 1.45 mm2 and 90 million transistors for 32 bits of DDR5"}
edge: {estimate: 6 mm, range: [3 mm, 9 mm]}
stacked: {value: false, source: how this kind is mounted}
