# The code that Triton's compiler makes of any kernel.
source: "buffers and spills are as Triton 3.6 compiles them; its loads neither multicast nor fetch ahead"
routines:
  - name: Triton GEMM
    for: gemm
    needs: {core.style: simt}
    schedule: {split_k: 1}
    stage_in_registers: true
    powers_of_two: true
    splits_sums: false
    in_lockstep: true
    streams_elements: true
    code: &code
      spills: true
      multicasts: false
      # No time shows these four alone, so `calibrate` leaves them; tools/registers scores them.
      fixed_registers: {estimate: 18, range: [14, 24], source: "fitted to ptxas, for sm_80 and sm_90"}
      address_registers: {estimate: 3, range: [2, 4], source: "fitted to ptxas; a 64-bit pointer takes two"}
      fragment_steps: {estimate: 1.5, range: [1, 2], source: "fitted to ptxas, which reads part of a step ahead"}
      staged_loads: {estimate: 0.5, range: [0.25, 1], source: "fitted to ptxas, which copies one operand at a time"}
      stagger: {estimate: 0.6, range: [0.2, 0.8], source: "its attention has no barrier between the products, but nothing makes warps take turns"}
      warp_cycles: {fitted: 7.12, range: [1, 40]}
      product_cycles: {fitted: 24.6, range: [5, 100]}
      async_cycles: {fitted: 27.1, range: [5, 100]}
      exposed_reads: {fitted: 0.022, range: [0.02, 1]}
      exposed_alone: {fitted: 0.0699, range: [0.02, 1]}
      drift: {fitted: 0.079, range: [0.02, 1]}
      wave_drift: {fitted: 0.00155, range: [0.001, 0.1]}
      rival_drift: {fitted: 0.0104, range: [0.001, 0.1]}
      run_bytes: {fitted: 30.2, range: [2, 128]}

  - name: Triton
    for: any
    needs: {core.style: simt}
    stage_in_registers: true
    powers_of_two: true
    splits_sums: false
    in_lockstep: true
    streams_elements: true
    code: *code
