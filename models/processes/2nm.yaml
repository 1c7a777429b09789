# 2 nm.
logic_area: {estimate: 0.34, range: [0.27, 0.4], source: "313 million transistors a mm2 at the peak, against 216 in 3 nm; TSMC claims 1.15 times for whole chips"}
sram_area: {value: 0.69, source: "TSMC at ISSCC 2025: 38.1 Mb/mm2, 1.1 times that of 3 nm"}
wire_area: {estimate: 0.63, range: [0.5, 0.76], source: "by the pitch of the upper metals"}
logic_energy: {estimate: 0.38, range: [0.33, 0.47], source: "TSMC: 25% to 30% below 3 nm"}
sram_energy: {estimate: 0.68, range: [0.56, 0.82]}
wire_energy: {estimate: 0.8, range: [0.68, 0.92]}
leakage: {estimate: 1.2, range: [0.8, 1.6], source: as in 3 nm}
nominal_clock: {estimate: 1.85 GHz, range: [1.5 GHz, 2.2 GHz]}
top_clock: {estimate: 3.3 GHz, range: [2.9 GHz, 4.1 GHz]}
carbon: {estimate: 3300 g/cm2, range: [2865 g/cm2, 4000 g/cm2], source: "the trend of ACT (Gupta et al., ISCA 2022)"}
wafer: {estimate: 30000 USD, range: [25000 USD, 35000 USD], source: "trade press reports, 2025"}
defects_per_cm2: {estimate: 0.16, range: [0.1, 0.25]}
design: {estimate: 600e6 USD, range: [240e6 USD, 750e6 USD]}
masks: {estimate: 55e6 USD, range: [38e6 USD, 77e6 USD]}
software: {estimate: 320e6 USD, range: [96e6 USD, 480e6 USD], source: "about a third of the whole"}
