# One stack of HBM4.
bandwidth: {value: 2400 GB/s, range: [2048 GB/s, 2800 GB/s], source: "Rubin's 19.2 TB/s over eight stacks; the standard gives 2048"}
smallest: {estimate: 36 GiB, range: [24 GiB, 36 GiB]}
largest: {estimate: 48 GiB, range: [36 GiB, 64 GiB], source: the standard allows 64}
price: {estimate: 19 USD/GiB, range: [14 USD/GiB, 26 USD/GiB], source: "trade press, February 2026: $700 for 36 GB"}
energy: {estimate: 3.2 pJ/bit, range: [2.5 pJ/bit, 6 pJ/bit]}
carbon: {estimate: 200 g/GiB, range: [70 g/GiB, 600 g/GiB], source: as HBM3e}
interface: {estimate: 24 mm2, range: [18 mm2, 36 mm2], source: "twice the wires of HBM3e, at a finer pitch"}
edge: {estimate: 12 mm, range: [10 mm, 14 mm]}
stacked: {value: true, source: how this kind is mounted}
