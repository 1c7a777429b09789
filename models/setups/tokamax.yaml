# Google's Tokamax: device time of Pallas kernels.
source: openxla/tokamax
software: xla
launch: graph
throttle_onset: {estimate: 3000 us, range: [100 us, 100000 us]}
