# A 32-bit channel of GDDR6.
bandwidth: {estimate: 72 GB/s, range: [56 GB/s, 72 GB/s]}
smallest: {estimate: 1 GiB, range: [1 GiB, 2 GiB]}
largest: {estimate: 4 GiB, range: [2 GiB, 4 GiB]}
price: {estimate: 4 USD/GiB, range: [2.5 USD/GiB, 12 USD/GiB]}
energy: {estimate: 6.5 pJ/bit, range: [5.5 pJ/bit, 7.5 pJ/bit], source: "from Jouppi et al., ISCA 2021, Table 2"}
carbon: {estimate: 100 g/GiB, range: [60 g/GiB, 350 g/GiB], source: "from DDR4 in ACT"}
interface: {estimate: 4 mm2, range: [3 mm2, 5 mm2]}
edge: {estimate: 5 mm, range: [4 mm, 7 mm]}
stacked: {value: false, source: how this kind is mounted}
