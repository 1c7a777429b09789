# A small room near its users, cooled by air.
electricity: {estimate: 0.16 USD/kWh, range: [0.1 USD/kWh, 0.3 USD/kWh], source: commercial rates}
pue: {estimate: 1.7, range: [1.4, 2.2], source: above the industry's mean of 1.56}
facility.price: {estimate: 18 USD/W, range: [12 USD/W, 25 USD/W], source: "small sites in Barroso et al., The Datacenter as a Computer"}
provisioning: {estimate: 0.8 USD/W/year, range: [0.3 USD/W/year, 1.5 USD/W/year]}
staff: {estimate: 0.5 USD/W/year, range: [0.1 USD/W/year, 2 USD/W/year]}
upkeep: {estimate: 0.06, range: [0.04, 0.1]}
utilisation: {estimate: 0.4, range: [0.15, 0.6]}
spares: {estimate: 0.1, range: [0.05, 0.25]}
cooling:
  air: {value: 280 W, source: "the hottest TPU that air cools, in Jouppi et al., ISCA 2021"}
  liquid: {value: 0, source: it has none}
rack_power: {estimate: 10 kW, range: [5 kW, 15 kW]}
