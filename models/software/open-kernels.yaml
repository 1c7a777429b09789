# The open kernels that engines share for sparse attention, state-space layers and the delta rule.
source: "estimates, from the rates that FlashMLA and flash-linear-attention publish; no table of measurements stands behind them"
routines:
  - name: sparse attention
    for: attention_sparse
    code:
      products: {estimate: 0.95, range: [0.5, 1], source: "FlashMLA: 640 TFLOP/s in prefill on H800, and 410 in decode from an fp8 cache"}
      dram: {estimate: 0.85, range: [0.5, 1]}
      start_cycles: {estimate: 9000, range: [3000, 30000], source: as in its dense kernel}
  - name: the indexer's scores
    for: attention_index
    code:
      products: {estimate: 0.7, range: [0.4, 1]}
      dram: {estimate: 0.85, range: [0.5, 1]}
      start_cycles: {estimate: 5000, range: [1000, 20000]}
  - name: Mamba-2's scan
    for: ssm_scan
    code: &chunks
      products: {estimate: 0.5, range: [0.2, 1], source: "written in Triton, as five or six launches that pass their results through memory"}
      dram: {estimate: 0.5, range: [0.25, 1], source: likewise}
      start_cycles: {estimate: 15000, range: [3000, 60000], source: likewise}
  - {name: the delta rule, for: delta_rule, source: as Mamba-2's scan, code: *chunks}
  - name: a step of a recurrent state
    for: state_step
    code:
      dram: {estimate: 0.8, range: [0.5, 1]}
      start_cycles: {estimate: 2500, range: [500, 10000]}
