# A large operator's own site; the default.
years: {value: 3, source: "Jouppi et al., ISCA 2021"}
electricity: {value: 0.08 USD/kWh, range: [0.03 USD/kWh, 0.15 USD/kWh], source: "US EIA, the industrial mean of 2024"}
pue: {value: 1.1, range: [1.06, 1.3], source: "Google's fleet"}
provisioning: {value: 1.4 USD/W/year, range: [0.9 USD/W/year, 2.5 USD/W/year], source: "derived from the 8 MW site in Hennessy and Patterson"}
upkeep: {estimate: 0.03, range: [0.02, 0.05]}
mean_power: {value: 0.8, range: [0.5, 0.9], source: Hennessy and Patterson}
