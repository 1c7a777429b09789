# 7 nm and 6 nm.
logic_area: {value: 1, source: "the reference node"}
sram_area: {value: 1, source: "the reference node"}
wire_area: {value: 1, source: "the reference node"}
logic_energy: {value: 1, source: "the reference node"}
sram_energy: {value: 1, source: "the reference node"}
wire_energy: {value: 1, source: "the reference node"}
leakage: {value: 1, source: "the reference node"}
nominal_clock: {estimate: 1.3 GHz, range: [1 GHz, 1.6 GHz]}
top_clock: {estimate: 2.4 GHz, range: [2.2 GHz, 3 GHz]}
carbon: {value: 2103 g/cm2, source: "derived from ACT (Gupta et al., ISCA 2022), with Taiwan's grid"}
wafer: {value: 9346 USD, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.09, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {estimate: 182e6 USD, range: [73e6 USD, 228e6 USD], source: "Feng and Ma, DAC 2022, give 298e6 USD for design, masks and software together"}
masks: {estimate: 12e6 USD, range: [8.4e6 USD, 16.8e6 USD]}
software: {estimate: 104e6 USD, range: [31e6 USD, 156e6 USD], source: "about a third of the whole"}
