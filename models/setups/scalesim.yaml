# SCALE-Sim's TPU table: a JAX device trace.
source: scalesim-project/SCALE-Sim
software: xla
launch: graph
larger_input_resident: {value: true, source: "inferred: many of its times beat the DRAM's bound"}
