# Microsoft's Vidur: profiler times inside a running transformer block.
overhead: {estimate: 2 us, range: [0 us, 5 us], source: "the profiler's own"}
warm: {value: activations, source: "microsoft/vidur"}
