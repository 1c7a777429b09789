# A study: which of these designs does this work for the least money?
# Run it with `tcosim sweep THIS-FILE --out results`, and open results/report.html.
version: 1
name: My study

# Several workloads make a mix; give each a `weight` then.
workloads:
  - model: llama-3-8b            # `tcosim list` has the names; or a config.json, or an ONNX file
    task: serve                  # or infer, or train
    prompt_tokens: 1024
    output_tokens: 256
    slo: {ttft: 2 s, tpot: 50 ms}  # for 99% of requests; batch and parallelism are searched to meet them

# The first is the baseline.
designs:
  - chip: h100-sxm5              # a name, or a file such as `tcosim init chip` writes
  - chip: tpu-v5e
    name: my-design
    set:                         # `tcosim inspect tpu-v5e` shows the keys
      volume: 100000             # built, and so many share its NRE; or `price:`, or `rent:`
      dram: {type: hbm3e, size: 72 GiB}
    vary:                        # every combination is a design
      core.matrix.count: [8, 16]
      dram.bandwidth: {from: 2400 GB/s, to: 4800 GB/s, step: 1200 GB/s}

datacenter: {base: hyperscale, years: 3, electricity: 0.08 USD/kWh}
uncertainty: true                # draws the uncertain prices and errors, and says how often each design wins

# constraints: {die_area: 600 mm2, tdp: 700 W}
# demand: 1e6 tokens/s           # sizes a fleet
# search: {budget: 200}          # for spaces too large to try whole
