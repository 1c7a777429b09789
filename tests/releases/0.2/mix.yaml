version: 1
workloads:
  - {name: small, model: lstm, batch: 4}
  - {name: large, weight: 2, model: lstm, batch: 16}
designs:
  - {chip: l4, name: rented, set: {rent: 0.3 USD/h}}
  - chip.yaml
vary: {datacenter.pue: [1.1, 1.5]}
power_budget: 1 MW
timeline: {lead_time: 1 years, bought_gain: 30%, workload_growth: 20%}
uncertainty: 10
