# 16 nm and 12 nm.
logic_area: {estimate: 2.4, range: [1.7, 3.1], source: "29 to 34 million transistors a mm2, against 91; the arrays of TPU v3 and v4i differ less"}
sram_area: {estimate: 2.7, range: [2.2, 3], source: "by the area of a cell"}
energy: {estimate: 1.6, range: [1.3, 2.2]}
nominal_clock: {estimate: 1 GHz, range: [0.8 GHz, 1.2 GHz]}
top_clock: {estimate: 1.9 GHz, range: [1.7 GHz, 2.4 GHz]}
wafer: {value: 3984 USD, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.08, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {value: 106e6 USD, range: [40e6 USD, 120e6 USD], source: "Feng and Ma, Chiplet Actuary, DAC 2022, for 300 mm2"}
