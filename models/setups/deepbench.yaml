# Baidu's DeepBench: the host's time over 400 queued calls.
overhead: {estimate: 2 us, range: [0 us, 8 us], source: "launches from a stream"}
warm: {value: all, source: "baidu-research/DeepBench"}
