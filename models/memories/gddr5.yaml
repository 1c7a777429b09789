# A 32-bit channel of GDDR5.
bandwidth: {estimate: 32 GB/s, range: [20 GB/s, 32 GB/s]}
smallest: {estimate: 0.125 GiB, range: [0.125 GiB, 0.5 GiB]}
largest: {estimate: 2 GiB, range: [1 GiB, 2 GiB]}
price: {estimate: 7 USD/GiB, range: [4 USD/GiB, 12 USD/GiB]}
energy: {value: 14 pJ/bit, source: "O'Connor et al., MICRO 2017"}
carbon: {estimate: 100 g/GiB, range: [60 g/GiB, 350 g/GiB], source: "from DDR4 in ACT"}
interface: {estimate: 4 mm2, range: [3 mm2, 5 mm2]}
edge: {estimate: 5 mm, range: [4 mm, 7 mm]}
stacked: {value: false, source: how this kind is mounted}
