# 5 nm and 4 nm.
logic_area: {estimate: 0.66, range: [0.55, 0.75], source: "138 million transistors a mm2, against 91"}
sram_area: {value: 0.78, source: "cells of 0.021 and 0.027 um2, IEDM 2019 and 2016"}
energy: {value: 0.7, source: "Yeap et al., IEDM 2019"}
nominal_clock: {estimate: 1.5 GHz, range: [1.2 GHz, 1.8 GHz]}
top_clock: {estimate: 2.8 GHz, range: [2.5 GHz, 3.5 GHz]}
wafer: {value: 16988 USD, range: [13500 USD, 17000 USD], source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
defects_per_cm2: {value: 0.11, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
design: {value: 542e6 USD, range: [200e6 USD, 600e6 USD], source: "Feng and Ma, Chiplet Actuary, DAC 2022, for 300 mm2"}
