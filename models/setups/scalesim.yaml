# SCALE-Sim's TPU table: a JAX device trace.
overhead: {value: 0 us, source: "scalesim-project/SCALE-Sim"}
warm: {value: none, source: "a TPU has no cache"}
