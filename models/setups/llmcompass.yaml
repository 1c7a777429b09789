# Princeton's LLMCompass: the host's time for one synchronised call.
source: PrincetonUniversity/LLMCompass
software: pytorch-compiled
launch: synchronous
warm: all
host: {fitted: 11.1 us, range: [5 us, 50 us]}
throttle_onset: {estimate: 1 s, range: [100 ms, 10 s], source: its longest kernels are as fast as its shorter ones}
