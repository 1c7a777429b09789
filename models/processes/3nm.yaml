# 3 nm.
logic_area: {estimate: 0.42, range: [0.32, 0.5], source: "200 to 290 million transistors a mm2, against 91"}
sram_area: {value: 0.76, source: "WikiChip: cells of 0.0199 to 0.021 um2"}
wire_area: {estimate: 0.68, range: [0.54, 0.82], source: "by the pitch of the upper metals"}
logic_energy: {estimate: 0.52, range: [0.45, 0.6]}
sram_energy: {estimate: 0.78, range: [0.66, 0.9], source: "from 45 nm to 7 nm, small SRAMs gained 1.3 to 2.4 times"}
wire_energy: {estimate: 0.86, range: [0.76, 0.96], source: "from 45 nm to 7 nm, wires gained under 2 times"}
leakage: {estimate: 1.2, range: [0.84, 1.56], source: "by the idle power of TPUs"}
nominal_clock: {estimate: 1.7 GHz, range: [1.4 GHz, 2 GHz]}
top_clock: {estimate: 3.1 GHz, range: [2.8 GHz, 3.9 GHz]}
carbon: {value: 2865 g/cm2, source: "derived from ACT (Gupta et al., ISCA 2022), with Taiwan's grid"}
wafer: {estimate: 19000 USD, range: [18000 USD, 22000 USD], source: "trade press reports"}
defects_per_cm2: {estimate: 0.14, range: [0.1, 0.2]}
design: {estimate: 480e6 USD, range: [192e6 USD, 600e6 USD]}
masks: {estimate: 40e6 USD, range: [28e6 USD, 56e6 USD]}
software: {estimate: 280e6 USD, range: [84e6 USD, 420e6 USD], source: "about a third of the whole"}
