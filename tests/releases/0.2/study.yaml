version: 1
name: second
workloads:
  - model: llama-3.2-1b
    formats: [bf16, int8]
    prompt_tokens: 128
    output_tokens: 64
    shared_prefix_tokens: 32
    max_chips: 1
    slo: {tokens_per_s: 50}
designs:
  - l40s
  - chip: chip.yaml
    vary:
      clock: [1 GHz, 1.5 GHz, 9 GHz]
datacenter: {electricity: 0.1 USD/kWh}
demand: 1000000 tokens/s
uncertainty: 20
