# DeepSeek's DeepEP: dispatch and combine.
source: "its kernels are described in deepseek-ai/DeepEP"
include: nccl
collectives:
  - name: low-latency dispatch
    for: dispatch
    algorithm: per_expert
    bytes_per_cycle: {fitted: 146, range: [80, 600]}
    trips: &trips {fitted: 2.68, range: [1, 6]}
    handshake: {fitted: 10.1 us, range: [2 us, 30 us]}
  - name: low-latency combine
    for: combine
    algorithm: per_expert
    bytes_per_cycle: {fitted: 134, range: [80, 600]}
    trips: *trips
    handshake: {fitted: 8.22 us, range: [2 us, 30 us]}
  - name: normal kernels
    for: [dispatch, combine]
    algorithm: per_node
    bytes_per_cycle: {estimate: 90, range: [80, 160], source: "its 20 cores move 153 to 158 GB/s on H800"}
    handshake: {estimate: 300 us, range: [100 us, 600 us], source: the host waits to learn the counts of tokens}
