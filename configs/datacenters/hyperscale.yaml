# A large operator's own site, kept full of work; the default.
years: {value: 3, source: "Jouppi et al., ISCA 2021"}
cost_of_capital: {value: 0, source: "Jouppi et al., ISCA 2021, leave it out; 5% to 12% is usual"}
electricity: {value: 0.08 USD/kWh, range: [0.03 USD/kWh, 0.15 USD/kWh], source: "US EIA, the industrial mean of 2024"}
pue: {value: 1.1, range: [1.06, 1.3], source: "Google's fleet"}
facility:
  price: {value: 11 USD/W, range: [7 USD/W, 13 USD/W], source: the 8 MW site in Hennessy and Patterson}
  years: {value: 10, range: [10, 20], source: Hennessy and Patterson}
provisioning: {estimate: 0.25 USD/W/year, range: [0.2 USD/W/year, 1 USD/W/year], source: maintenance of the plant}
staff: {estimate: 0.05 USD/W/year, range: [0.02 USD/W/year, 0.13 USD/W/year], source: a site of 8 MW pays 0.13}
upkeep: {estimate: 0.03, range: [0.02, 0.05]}
utilisation: {value: 1, source: "an assumption: other work fills every trough"}
mean_power: {value: 0.8, range: [0.5, 0.9], source: Hennessy and Patterson}
idle_power: {estimate: 0.3, range: [0.1, 0.5], source: "the five chips in Jouppi et al., ISCA 2021, idle at 19% to 51%"}
spares: {estimate: 0.03, range: [0.01, 0.08]}
cooling:
  air: {estimate: 750 W, range: [450 W, 1000 W], source: H100 and MI300X ship with tall heat sinks}
  liquid: {estimate: 2000 W, range: [1200 W, 3000 W]}
  price: {estimate: 1 USD/W, range: [0.7 USD/W, 1.5 USD/W], source: about a tenth of the facility}
rack_power: {value: 130 kW, source: the rack of NVIDIA's NVL72}
carbon: {value: 380 g/kWh, source: "ACT (Gupta et al., ISCA 2022), for the grid of the USA"}
failures:
  chip_mtbf: {value: 50700 h, range: [20000 h, 150000 h], source: "Llama 3, arXiv:2407.21783: 419 interruptions in 54 days on 16,384 GPUs"}
  restart: {estimate: 600 s, range: [120 s, 1800 s], source: "MegaScale, arXiv:2402.15627, as recalled: under ten minutes to find a fault"}
  checkpoint_pause: {estimate: 5 s, range: [1 s, 30 s], source: the copy to the hosts' memory}
  checkpoint_bandwidth: {value: 2000 GB/s, range: [200 GB/s, 7000 GB/s], source: "Llama 3: its storage sustains 2 TB/s, and peaks at 7"}
