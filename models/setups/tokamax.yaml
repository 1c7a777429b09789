# Google's Tokamax: device time of Pallas kernels.
overhead: {value: 0 us, source: "openxla/tokamax"}
warm: {value: none, source: "a TPU has no cache"}
