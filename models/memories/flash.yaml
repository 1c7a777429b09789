# One NVMe drive of TLC flash on PCIe 6, at the prices of 2026.
bandwidth: {value: 28 GB/s, range: [14 GB/s, 28 GB/s], source: "Micron, for reads"}
smallest: {estimate: 7000 GiB, range: [1700 GiB, 28000 GiB]}
largest: {estimate: 28000 GiB, range: [14000 GiB, 228000 GiB]}
price: {value: 0.81 USD/GiB, range: [0.12 USD/GiB, 0.9 USD/GiB], source: "VDURA: 753 USD/TB in August 2026, and 115 a year before"}
energy: {estimate: 110 pJ/bit, range: [80 pJ/bit, 200 pJ/bit], source: 25 W at 28 GB/s}
carbon: {estimate: 15 g/GiB, range: [5 g/GiB, 40 g/GiB], source: "recalled from ACT (Gupta et al., ISCA 2022)"}
interface: {value: 0 mm2, source: it is reached through the host's link}
edge: {value: 0 mm, source: likewise}
stacked: {value: false, source: how this kind is mounted}
writes_a_day: {estimate: 1, range: [1, 3], source: what makers warrant}
read_time: {estimate: 80 us, range: [60 us, 100 us]}
page: {value: 4 KiB, source: the block by which makers state random reads}
standby: {estimate: 5 W, range: [4 W, 7 W], source: "recalled from datasheets of data-centre drives"}
