# 3 nm.
logic_area: {estimate: 0.42, range: [0.32, 0.5], source: "200 to 290 million transistors a mm2, against 91"}
sram_area: {value: 0.76, source: "WikiChip: cells of 0.0199 to 0.021 um2"}
energy: {estimate: 0.52, range: [0.45, 0.6]}
nominal_clock: {estimate: 1.7 GHz, range: [1.4 GHz, 2 GHz]}
top_clock: {estimate: 3.1 GHz, range: [2.8 GHz, 3.9 GHz]}
wafer: {estimate: 19000 USD, range: [18000 USD, 22000 USD], source: "trade press reports"}
defects_per_cm2: {estimate: 0.14, range: [0.1, 0.2]}
design: {estimate: 800e6 USD, range: [400e6 USD, 1000e6 USD]}
