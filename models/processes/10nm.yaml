# 10 nm and 8 nm.
logic_area: {estimate: 1.6, range: [1.4, 1.8], source: "52 million transistors a mm2, against 91"}
sram_area: {estimate: 1.55, range: [1.3, 1.8], source: by the area of a cell}
wire_area: {estimate: 1.4, range: [1.12, 1.68], source: "by the pitch of the upper metals"}
logic_energy: {estimate: 1.3, range: [1.1, 1.6]}
sram_energy: {estimate: 1.1, range: [0.94, 1.26], source: "from 45 nm to 7 nm, small SRAMs gained 1.3 to 2.4 times"}
wire_energy: {estimate: 1.1, range: [0.97, 1.23], source: "from 45 nm to 7 nm, wires gained under 2 times"}
leakage: {estimate: 0.85, range: [0.59, 1.1], source: "by the idle power of TPUs"}
nominal_clock: {estimate: 1.2 GHz, range: [1 GHz, 1.4 GHz]}
top_clock: {estimate: 2.2 GHz, range: [2 GHz, 2.7 GHz]}
carbon: {value: 1600 g/cm2, source: "derived from ACT (Gupta et al., ISCA 2022), with Taiwan's grid"}
wafer: {value: 5992 USD, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.08, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {estimate: 105e6 USD, range: [42e6 USD, 131e6 USD], source: "Feng and Ma, DAC 2022, give 174e6 USD for design, masks and software together"}
masks: {estimate: 8e6 USD, range: [5.6e6 USD, 11.2e6 USD]}
software: {estimate: 61e6 USD, range: [18e6 USD, 92e6 USD], source: "about a third of the whole"}
