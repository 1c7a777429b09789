# A 64-bit package of LPDDR5X at 9.6 Gb/s a pin, at the prices of 2026.
bandwidth: {estimate: 76.8 GB/s, range: [68 GB/s, 85 GB/s], source: "Vera's 1.2 TB/s over 16 packages"}
smallest: {estimate: 8 GiB, range: [4 GiB, 16 GiB]}
largest: {estimate: 96 GiB, range: [32 GiB, 128 GiB], source: "Vera's 1.5 TB over 16 packages"}
price: {estimate: 10 USD/GiB, range: [4 USD/GiB, 22 USD/GiB], source: "Morgan Stanley's rack costs of May 2026 give the high end, with flash and margin"}
energy: {estimate: 4 pJ/bit, range: [3.5 pJ/bit, 5.5 pJ/bit]}
carbon: {estimate: 52 g/GiB, range: [40 g/GiB, 100 g/GiB], source: "as LPDDR4 in ACT"}
interface: {estimate: 5.5 mm2, range: [4 mm2, 8 mm2], source: "LLMCompass gives 1.45 mm2 and 90 million transistors for 32 bits of DDR5"}
edge: {estimate: 6 mm, range: [3 mm, 9 mm]}
stacked: {value: false, source: how this kind is mounted}
standby: {estimate: 0.1 W, range: [0.02 W, 0.3 W], source: refresh of one package}
