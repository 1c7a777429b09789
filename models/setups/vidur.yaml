# Microsoft's Vidur: profiler times inside a running transformer block.
source: microsoft/vidur
software: sarathi
launch: profiled
warm: activations
overhead: {fitted: 1.84 us, range: [0.3 us, 5 us], source: the part of a launch that the profiler sees}
throttle_onset: {fitted: 147 us, range: [20 us, 5000 us]}
