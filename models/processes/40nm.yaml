# 40 nm, planar. Every figure is carried on from 28 nm.
logic_area: {estimate: 13, range: [10, 16], source: "6 to 7 million transistors a mm2, against 91"}
sram_area: {estimate: 8.8, range: [7, 11]}
wire_area: {estimate: 4.5, range: [3.6, 5.4], source: "by the pitch of the upper metals"}
logic_energy: {estimate: 2.5, range: [2, 3.5], source: "45 nm takes 2.6 times the energy of 7 nm"}
sram_energy: {estimate: 1.7, range: [1.3, 2.4], source: "from 45 nm to 7 nm, small SRAMs gained 1.3 to 2.4 times"}
wire_energy: {estimate: 1.7, range: [1.4, 2], source: "from 45 nm to 7 nm, wires gained under 2 times"}
leakage: {estimate: 0.6, range: [0.4, 0.9]}
nominal_clock: {estimate: 0.8 GHz, range: [0.6 GHz, 1 GHz]}
top_clock: {estimate: 1.6 GHz, range: [1.4 GHz, 1.7 GHz], source: "the shaders of Fermi"}
carbon: {estimate: 1100 g/cm2, range: [900 g/cm2, 1300 g/cm2]}
wafer: {estimate: 2300 USD, range: [2000 USD, 3000 USD]}
defects_per_cm2: {estimate: 0.07, range: [0.05, 0.3]}
design: {estimate: 22e6 USD, range: [10e6 USD, 30e6 USD]}
masks: {estimate: 0.9e6 USD, range: [0.6e6 USD, 1.3e6 USD]}
software: {estimate: 13e6 USD, range: [4e6 USD, 20e6 USD]}
