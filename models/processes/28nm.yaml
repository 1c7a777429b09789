# 28 nm, planar.
logic_area: {estimate: 6.5, range: [5, 8], source: "12 to 16 million transistors a mm2, against 91"}
sram_area: {estimate: 4.6, range: [4, 5], source: "the SRAM of TPU v1 and TPU v4i"}
wire_area: {estimate: 3.2, range: [2.56, 3.84], source: "by the pitch of the upper metals"}
logic_energy: {estimate: 2.2, range: [1.8, 3], source: "45 nm takes 2.6 times the energy of 7 nm"}
sram_energy: {estimate: 1.45, range: [1.23, 1.67], source: "from 45 nm to 7 nm, small SRAMs gained 1.3 to 2.4 times"}
wire_energy: {estimate: 1.5, range: [1.32, 1.68], source: "from 45 nm to 7 nm, wires gained under 2 times"}
leakage: {estimate: 0.6, range: [0.42, 0.78], source: "by the idle power of TPUs"}
nominal_clock: {estimate: 0.8 GHz, range: [0.6 GHz, 1 GHz]}
top_clock: {estimate: 1.5 GHz, range: [1.4 GHz, 1.9 GHz]}
carbon: {value: 1200 g/cm2, source: "derived from ACT (Gupta et al., ISCA 2022), with Taiwan's grid"}
wafer: {value: 2891 USD, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.07, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {estimate: 31.5e6 USD, range: [13e6 USD, 39e6 USD], source: "Feng and Ma, DAC 2022, give 51e6 USD for design, masks and software together"}
masks: {estimate: 1.5e6 USD, range: [1e6 USD, 2.1e6 USD]}
software: {estimate: 18e6 USD, range: [5e6 USD, 27e6 USD], source: "about a third of the whole"}
