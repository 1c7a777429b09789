# SemiAnalysis's InferenceX, with SGLang: a closed loop of clients.
source: the harness of InferenceX
software: sglang
length_spread: {value: 0.111, source: "its lengths are uniform from 80% to 100% of the longest"}
