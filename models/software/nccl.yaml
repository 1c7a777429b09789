# NVIDIA's NCCL: collectives.
source: "its algorithms and protocols are from its documentation"
collectives:
  - name: ring, LL on one channel
    algorithm: ring
    payload: &narrow {fitted: 0.0411, range: [0.01, 0.2]}
    start_cycles: &start {fitted: 9180, range: [2000, 20000]}
  - name: ring, LL
    algorithm: ring
    payload: &ll {fitted: 0.462, range: [0.1, 0.6], source: half of each word is a flag}
    start_cycles: *start
    handshake: &channels {fitted: 1.54 us, range: [0.2 us, 6 us]}
  - name: ring, LL128
    algorithm: ring
    payload: &ll128 {fitted: 0.7, range: [0.4, 0.94], source: 8 of each 128 bytes are a flag}
    start_cycles: *start
    handshake: &ll128_handshake {fitted: 8.46 us, range: [2 us, 20 us]}
  - name: ring, Simple
    algorithm: ring
    trips: &fenced {fitted: 2.58, range: [1, 6]}
    start_cycles: *start
    handshake: &handshake {fitted: 37.5 us, range: [10 us, 80 us]}
  - name: NVLink SHARP
    algorithm: switch
    payload: {fitted: 0.783, range: [0.4, 1]}
    trips: *fenced
    start_cycles: *start
    handshake: *handshake
  - name: send and receive, LL
    for: all_to_all
    algorithm: one_shot
    payload: &pairs {fitted: 0.0503, range: [0.01, 0.5]}
    trips: &pair_trips {fitted: 3.24, range: [1, 10]}
    start_cycles: *start
  - name: send and receive, Simple
    for: all_to_all
    algorithm: one_shot
    payload: {fitted: 0.85, range: [0.5, 1]}
    start_cycles: *start
    handshake: {fitted: 5.64 us, range: [2 us, 30 us]}

  # Inferred from timings: on nodes with the newer switches, the same kernels start sooner.
  - name: quick ring, LL on one channel
    needs: &newer {links.reduce_in_switch: true}
    algorithm: ring
    payload: *narrow
    start_cycles: &quick {fitted: 4920, range: [1000, 20000]}
  - {name: "quick ring, LL", needs: *newer, algorithm: ring, payload: *ll, start_cycles: *quick, handshake: *channels}
  - {name: "quick ring, LL128", needs: *newer, algorithm: ring, payload: *ll128, start_cycles: *quick, handshake: *ll128_handshake}
  - {name: "quick send and receive, LL", needs: *newer, for: all_to_all, algorithm: one_shot, payload: *pairs, trips: *pair_trips, start_cycles: *quick}
