# SCALE-Sim's validation: a JAX device trace.
overhead: {value: 0 us, source: "yutation/SCALE-SIM_Validation"}
warm: {value: none, source: "a TPU has no cache"}
