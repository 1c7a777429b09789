# The 8 MW warehouse of 2010, as a textbook works it out.
source: "Hennessy and Patterson, Computer Architecture: A Quantitative Approach, chapter 6"
years: 3
network_years: 4
cost_of_capital: 0.05
electricity: 0.07 USD/kWh
pue: 1.45
facility: {price: 11 USD/W, years: 10}
provisioning: 0
staff: {value: 0.128 USD/W/year, source: "derived from that chapter: four people around the clock"}
upkeep: 0
mean_power: 0.8
