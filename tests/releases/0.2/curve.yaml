version: 1
workloads: [{model: llama-3.2-1b, prompt_tokens: 128, output_tokens: 16, max_chips: 1}]
designs: [l4, l40s]
