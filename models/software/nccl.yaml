# NVIDIA's NCCL: collectives.
source: "its algorithms and protocols are from its documentation"
collectives:
  - name: ring, LL on one channel
    algorithm: ring
    sets_up: true
    payload: {fitted: 0.0408, range: [0.01, 0.2]}
  - name: ring, LL
    algorithm: ring
    sets_up: true
    payload: &ll {fitted: 0.459, range: [0.1, 0.6], source: half of each word is a flag}
    bytes_per_cycle: {fitted: 208, range: [50, 1000]}
    handshake: &channels {fitted: 1.32 us, range: [0.2 us, 6 us]}
  - name: ring, LL128
    algorithm: ring
    sets_up: true
    payload: &ll128 {fitted: 0.76, range: [0.4, 0.94], source: 8 of each 128 bytes are a flag}
    bytes_per_cycle: {fitted: 546, range: [100, 1000]}
    handshake: &ll128_handshake {fitted: 10.9 us, range: [2 us, 20 us]}
  - name: ring, Simple
    algorithm: ring
    sets_up: true
    bytes_per_cycle: {fitted: 497, range: [200, 1000]}
    trips: &fenced {fitted: 2.57, range: [1, 6]}
    handshake: &handshake {fitted: 33.3 us, range: [10 us, 80 us]}
  # Within a node this is NVLink SHARP. With a tree between the nodes it makes NVLS tree, and in the network's switches, CollNet.
  - name: in the switches
    algorithm: switch
    sets_up: true
    payload: {fitted: 0.693, range: [0.4, 1]}
    trips: *fenced
    handshake: *handshake
  - name: tree, LL
    algorithm: tree
    scope: network
    payload: {value: 0.24, source: "NCCL's tuning model: 0.92 / 3.8"}
  - name: tree, LL128
    algorithm: tree
    scope: network
    payload: {estimate: 0.7, range: [0.4, 0.86], source: "NCCL's tuning model, at sizes of 128 KiB to 1 MiB and beyond"}
    trips: {value: 1.7, source: "NCCL's tuning model: hops of 8.5 us against 5"}
  - name: tree, Simple
    algorithm: tree
    scope: network
    payload: {value: 0.92, source: NCCL's tuning model}
    trips: {value: 2.8, source: "NCCL's tuning model: hops of 14 us against 5"}
  - name: send and receive, LL
    for: all_to_all
    algorithm: one_shot
    sets_up: true
    payload: {fitted: 0.0461, range: [0.01, 0.5]}
    trips: {fitted: 2.6, range: [1, 10]}
  - name: send and receive, Simple
    for: all_to_all
    algorithm: one_shot
    sets_up: true
    payload: {fitted: 0.905, range: [0.5, 1]}
    bytes_per_cycle: {fitted: 365, range: [200, 2000]}
    handshake: {fitted: 8.01 us, range: [2 us, 30 us]}
