# 28 nm, planar.
logic_area: {estimate: 6.5, range: [5, 8], source: "12 to 16 million transistors a mm2, against 91"}
sram_area: {estimate: 4.6, range: [4, 5], source: "the SRAM of TPU v1 and TPU v4i"}
energy: {estimate: 2.2, range: [1.8, 3], source: "45 nm takes 2.6 times the energy of 7 nm"}
nominal_clock: {estimate: 0.8 GHz, range: [0.6 GHz, 1 GHz]}
top_clock: {estimate: 1.5 GHz, range: [1.4 GHz, 1.9 GHz]}
wafer: {value: 2891 USD, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.07, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {value: 51e6 USD, range: [15e6 USD, 60e6 USD], source: "Feng and Ma, Chiplet Actuary, DAC 2022, for 300 mm2"}
