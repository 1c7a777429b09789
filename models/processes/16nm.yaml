# 16 nm and 12 nm.
logic_area: {estimate: 2.4, range: [1.7, 3.1], source: "29 to 34 million transistors a mm2, against 91; the arrays of TPU v3 and v4i differ less"}
sram_area: {estimate: 2.7, range: [2.2, 3], source: "by the area of a cell"}
wire_area: {estimate: 2.2, range: [1.76, 2.64], source: "by the pitch of the upper metals"}
logic_energy: {estimate: 1.6, range: [1.3, 2.2]}
sram_energy: {estimate: 1.25, range: [1.06, 1.44], source: "from 45 nm to 7 nm, small SRAMs gained 1.3 to 2.4 times"}
wire_energy: {estimate: 1.25, range: [1.1, 1.4], source: "from 45 nm to 7 nm, wires gained under 2 times"}
leakage: {estimate: 0.7, range: [0.49, 0.91], source: "by the idle power of TPUs"}
nominal_clock: {estimate: 1 GHz, range: [0.8 GHz, 1.2 GHz]}
top_clock: {estimate: 1.9 GHz, range: [1.7 GHz, 2.4 GHz]}
carbon: {value: 1400 g/cm2, source: "derived from ACT (Gupta et al., ISCA 2022), with Taiwan's grid"}
wafer: {value: 3984 USD, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.08, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {estimate: 64e6 USD, range: [26e6 USD, 80e6 USD], source: "Feng and Ma, DAC 2022, give 106e6 USD for design, masks and software together"}
masks: {estimate: 5e6 USD, range: [3.5e6 USD, 7e6 USD]}
software: {estimate: 37e6 USD, range: [11e6 USD, 56e6 USD], source: "about a third of the whole"}
