# Baidu's DeepBench: the host's time over 400 queued calls.
source: baidu-research/DeepBench
software: pytorch
launch: queued
warm: all
throttle_onset: {fitted: 36.9 us, range: [1 us, 10 ms]}
