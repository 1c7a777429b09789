# A 32-bit channel of GDDR7.
bandwidth: {estimate: 112 GB/s, range: [100 GB/s, 128 GB/s]}
smallest: {estimate: 2 GiB, range: [1 GiB, 2 GiB]}
largest: {estimate: 6 GiB, range: [3 GiB, 6 GiB]}
price: {estimate: 6 USD/GiB, range: [4 USD/GiB, 14 USD/GiB]}
energy: {estimate: 5 pJ/bit, range: [4 pJ/bit, 6.5 pJ/bit]}
carbon: {estimate: 100 g/GiB, range: [60 g/GiB, 350 g/GiB], source: "from DDR4 in ACT"}
interface: {estimate: 4 mm2, range: [3 mm2, 5 mm2]}
edge: {estimate: 5 mm, range: [4 mm, 7 mm]}
stacked: {value: false, source: how this kind is mounted}
