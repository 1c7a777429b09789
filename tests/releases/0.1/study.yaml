version: 1
name: first
workloads:
  - {model: llama-3.2-1b, prompt_tokens: 128, output_tokens: 64, chips: 1, slo: {tpot: 20 ms}}
designs:
  - l40s
  - chip: chip.yaml
    vary:
      clock: [1 GHz, 1.5 GHz, 9 GHz]
datacenter: {electricity: 0.1 USD/kWh}
demand: 1000000 tokens/s
uncertainty: 20
