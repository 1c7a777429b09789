# 100 mm2 of DRAM, in one to four layers, bonded face to face onto the logic die.
bandwidth: {estimate: 2000 GB/s, range: [500 GB/s, 2500 GB/s], source: "d-Matrix aims at 20 TB/s for a reticle-sized stack"}
smallest: {estimate: 2 GiB, range: [1 GiB, 2.5 GiB], source: "hybrid-bonded prototypes hold 1 to 4.5 GB; HBM's dies hold 0.2 Gb for each mm2"}
largest: {estimate: 8 GiB, range: [2 GiB, 10 GiB], source: four such layers}
price: {estimate: 25 USD/GiB, range: [12 USD/GiB, 60 USD/GiB], source: "over HBM4's 19, for a custom die and its bonding"}
energy: {estimate: 0.6 pJ/bit, range: [0.3 pJ/bit, 0.9 pJ/bit], source: "d-Matrix aims at the low end, and prototypes measure the high one"}
controller: {estimate: 0.3 pJ/bit, range: [0.1 pJ/bit, 1 pJ/bit], source: "it needs no PHY"}
carbon: {estimate: 200 g/GiB, range: [70 g/GiB, 600 g/GiB], source: as HBM}
interface: {estimate: 10 mm2, range: [4 mm2, 20 mm2], source: "controllers, and the vias that carry power through"}
edge: {value: 0 mm, source: it lies over the die}
stacked: {value: false, source: it needs no interposer}
covers: {value: 100 mm2, source: the unit in which this file counts}
bond_yield: {estimate: 0.97, range: [0.9, 0.99], source: "wafers are bonded untested, so a bad layer spoils the stack"}
most_heat: {estimate: 0.6 W/mm2, range: [0.4 W/mm2, 1 W/mm2], source: "DRAM must stay under about 95 C; H100 has 0.86 W/mm2 with nothing on it"}
