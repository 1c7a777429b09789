# SCALE-Sim's validation: a JAX device trace.
source: yutation/SCALE-SIM_Validation
software: xla
launch: graph
