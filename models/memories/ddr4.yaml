# A 64-bit channel of DDR4.
bandwidth: {estimate: 25.6 GB/s, range: [19 GB/s, 25.6 GB/s]}
smallest: {estimate: 8 GiB, range: [4 GiB, 8 GiB]}
largest: {estimate: 64 GiB, range: [32 GiB, 128 GiB]}
price: {estimate: 2.5 USD/GiB, range: [1.5 USD/GiB, 8 USD/GiB]}
energy: {value: 20 pJ/bit, source: "Jouppi et al., ISCA 2021, Table 2"}
carbon: {value: 70 g/GiB, source: "ACT (Gupta et al., ISCA 2022)"}
interface: {estimate: 5.5 mm2, range: [4 mm2, 8 mm2], source: "LLMCompass gives 1.45 mm2 and 90 million transistors for 32 bits of DDR5"}
edge: {estimate: 6 mm, range: [3 mm, 9 mm]}
stacked: {value: false, source: how this kind is mounted}
standby: {estimate: 2 W, range: [1 W, 5 W], source: refresh and register of a large module}
