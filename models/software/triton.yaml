# The code that Triton's compiler makes of any kernel.
source: "buffers and spills are as Triton 3.6 compiles them; its loads neither multicast nor fetch ahead"
routines:
  - name: Triton GEMM
    for: gemm
    needs: {core.style: simt}
    schedule: {split_k: 1}
    stage_in_registers: true
    code: &code
      spills: true
      multicasts: false
      warp_cycles: {fitted: 13.5, range: [1, 40]}
      exposed_reads: {fitted: 0.0608, range: [0.02, 1]}
      exposed_unbuffered: {fitted: 0.1, range: [0.1, 1]}
      drift: {fitted: 0.198, range: [0.02, 1]}
      run_bytes: {fitted: 46.1, range: [2, 128]}

  - name: Triton
    for: any
    needs: {core.style: simt}
    stage_in_registers: true
    code: *code
