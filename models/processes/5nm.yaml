# 5 nm and 4 nm.
logic_area: {estimate: 0.66, range: [0.55, 0.75], source: "138 million transistors a mm2, against 91"}
sram_area: {value: 0.78, source: "cells of 0.021 and 0.027 um2, IEDM 2019 and 2016"}
wire_area: {estimate: 0.8, range: [0.64, 0.96], source: "by the pitch of the upper metals"}
logic_energy: {value: 0.7, source: "Yeap et al., IEDM 2019"}
sram_energy: {estimate: 0.85, range: [0.72, 0.98], source: "from 45 nm to 7 nm, small SRAMs gained 1.3 to 2.4 times"}
wire_energy: {estimate: 0.92, range: [0.81, 1.03], source: "from 45 nm to 7 nm, wires gained under 2 times"}
leakage: {estimate: 1.1, range: [0.77, 1.43], source: "by the idle power of TPUs"}
nominal_clock: {estimate: 1.5 GHz, range: [1.2 GHz, 1.8 GHz]}
top_clock: {estimate: 2.8 GHz, range: [2.5 GHz, 3.5 GHz]}
carbon: {value: 2533 g/cm2, source: "derived from ACT (Gupta et al., ISCA 2022), with Taiwan's grid"}
wafer: {value: 16988 USD, range: [13500 USD, 17000 USD], source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.11, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {estimate: 330e6 USD, range: [132e6 USD, 412e6 USD], source: "Feng and Ma, DAC 2022, give 542e6 USD for design, masks and software together"}
masks: {estimate: 22e6 USD, range: [15.4e6 USD, 30.8e6 USD]}
software: {estimate: 190e6 USD, range: [57e6 USD, 285e6 USD], source: "about a third of the whole"}
