# Rented space and power, cooled by air.
electricity: {value: 0.1275 USD/kWh, range: [0.08 USD/kWh, 0.25 USD/kWh], source: "US EIA, the commercial mean of 2024"}
pue: {value: 1.47, range: [1.25, 1.6], source: "Uptime Institute, the mean by capacity in 2023"}
facility.price: {value: 0, source: it is in the rent}
provisioning: {estimate: 2.4 USD/W/year, range: [1.8 USD/W/year, 3 USD/W/year], source: 150 to 250 USD for a kW and a month}
staff: {estimate: 0.15 USD/W/year, range: [0.05 USD/W/year, 0.5 USD/W/year]}
upkeep: {estimate: 0.05, range: [0.03, 0.08]}
utilisation: {estimate: 0.7, range: [0.4, 0.9]}
spares: {estimate: 0.05, range: [0.02, 0.1]}
cooling:
  air: {estimate: 1000 W, range: [700 W, 1000 W], source: B200 ships with tall heat sinks}
  liquid: {value: 0, source: it has none}
rack_power: {estimate: 30 kW, range: [15 kW, 40 kW], source: with coolers in the rear doors}
