# A 64-bit channel of DDR5.
bandwidth: {estimate: 51.2 GB/s, range: [38 GB/s, 51.2 GB/s]}
smallest: {estimate: 16 GiB, range: [8 GiB, 16 GiB]}
largest: {estimate: 128 GiB, range: [64 GiB, 256 GiB]}
price: {value: 2.4 USD/GiB, range: [2 USD/GiB, 10 USD/GiB], source: "LLMCompass: the spot price of October 2023"}
energy: {estimate: 15 pJ/bit, range: [10 pJ/bit, 20 pJ/bit]}
carbon: {estimate: 100 g/GiB, range: [60 g/GiB, 350 g/GiB], source: "from DDR4 in ACT"}
interface: {estimate: 5.5 mm2, range: [4 mm2, 8 mm2], source: "LLMCompass gives 1.45 mm2 and 90 million transistors for 32 bits of DDR5"}
edge: {estimate: 6 mm, range: [3 mm, 9 mm]}
stacked: {value: false, source: how this kind is mounted}
standby: {estimate: 3 W, range: [1.5 W, 6 W], source: "refresh, register and regulator of a large module"}
