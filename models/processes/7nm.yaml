# 7 nm and 6 nm.
logic_area: {value: 1, source: "the reference node"}
sram_area: {value: 1, source: "the reference node"}
energy: {value: 1, source: "the reference node"}
nominal_clock: {estimate: 1.3 GHz, range: [1 GHz, 1.6 GHz]}
top_clock: {estimate: 2.4 GHz, range: [2.2 GHz, 3 GHz]}
wafer: {value: 9346 USD, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.09, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {value: 298e6 USD, range: [100e6 USD, 330e6 USD], source: "Feng and Ma, Chiplet Actuary, DAC 2022, for 300 mm2"}
