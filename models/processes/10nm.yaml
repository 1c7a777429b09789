# 10 nm and 8 nm.
logic_area: {estimate: 1.6, range: [1.4, 1.8], source: "52 million transistors a mm2, against 91"}
sram_area: {estimate: 1.55, range: [1.3, 1.8], source: by the area of a cell}
energy: {estimate: 1.3, range: [1.1, 1.6]}
nominal_clock: {estimate: 1.2 GHz, range: [1 GHz, 1.4 GHz]}
top_clock: {estimate: 2.2 GHz, range: [2 GHz, 2.7 GHz]}
wafer: {value: 5992 USD, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.08, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {value: 174e6 USD, range: [60e6 USD, 190e6 USD], source: "Feng and Ma, Chiplet Actuary, DAC 2022, for 300 mm2"}
