# NeuSight: events around one eager call.
source: sitar-lab/NeuSight
software: pytorch
launch: synchronous
warm: all
host: {fitted: 12.6 us, range: [3 us, 40 us]}
throttle_onset: {estimate: 3 ms, range: [100 us, 100 ms]}
