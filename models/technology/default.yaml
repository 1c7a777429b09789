# Area, energy and price of an accelerator's building blocks, at 7 nm.
area:
  mac:
    fp64: {estimate: 7000 um2, range: [5000 um2, 11000 um2], source: "685,300 transistors in LLMCompass"}
    fp32: {estimate: 2000 um2, range: [1400 um2, 3000 um2], source: by the square of the mantissa}
    tf32: {estimate: 800 um2, range: [600 um2, 1100 um2], source: by the square of the mantissa}
    fp16: {estimate: 680 um2, range: [550 um2, 1000 um2], source: by the square of the mantissa}
    bf16: {estimate: 540 um2, range: [400 um2, 671 um2], source: "the arrays of TPU v4i take at most 671 um2 a cell"}
    fp8: {estimate: 190 um2, range: [120 um2, 300 um2]}
    fp6: {estimate: 130 um2, range: [80 um2, 210 um2]}
    fp4: {estimate: 70 um2, range: [40 um2, 120 um2]}
    int32: {estimate: 1900 um2, range: [1200 um2, 2700 um2], source: "177,690 transistors in LLMCompass"}
    int24: {estimate: 1100 um2, range: [700 um2, 1600 um2], source: by the square of the width}
    int16: {estimate: 500 um2, range: [300 um2, 800 um2], source: by the square of the width}
    int8: {estimate: 150 um2, range: [80 um2, 220 um2], source: "TPU v1 takes at most 1210 um2 at 28 nm"}
    int4: {estimate: 50 um2, range: [25 um2, 80 um2], source: by the square of the width}
  further_type: {estimate: 0.2, range: [0.1, 0.5], source: types share multipliers and adders}
  array_option: {estimate: 0.04, range: [0.01, 0.1], source: one more register in each cell}
  array_edge: {estimate: 4000 um2, range: [1000 um2, 10000 um2]}
  lane:
    fp32: {estimate: 3500 um2, range: [2000 um2, 5000 um2]}
    fp16: {estimate: 900 um2, range: [500 um2, 1500 um2]}
    fp64: {estimate: 9000 um2, range: [6000 um2, 14000 um2]}
    int_add: {estimate: 700 um2, range: [300 um2, 1200 um2]}
    int_mul: {estimate: 2500 um2, range: [1500 um2, 3500 um2]}
    int_mul_high: {estimate: 300 um2, range: [100 um2, 1000 um2], source: it shares the 32-bit multiplier}
    int24_mul: {estimate: 300 um2, range: [100 um2, 1000 um2], source: it shares the fp32 multiplier}
    special: {estimate: 9000 um2, range: [4000 um2, 15000 um2]}
    convert: {estimate: 600 um2, range: [300 um2, 1500 um2]}
    shuffle: {estimate: 2500 um2, range: [1000 um2, 5000 um2]}
  sram: {value: 0.875 mm2/MiB, source: "derived from Jouppi et al., ISCA 2021: 128 MiB take 28% of TPU v4i"}
  registers: {estimate: 2.4 mm2/MiB, range: [1.5 mm2/MiB, 4 mm2/MiB]}
  cache_overhead: {value: 1.5 mm2/MiB, source: "derived from LLMCompass's die photo: A100's 48 MiB take 119 mm2"}
  sram_port: {estimate: 1000 um2, range: [300 um2, 3000 um2]}
  wire: {estimate: 6000 um2, range: [3000 um2, 9000 um2], source: "A100's network takes 76 mm2 for 128 cores"}
  multicast: {estimate: 0.1, range: [0.02, 0.3], source: paths between neighbouring cores}
  systolic_control: {estimate: 10 mm2, range: [4 mm2, 20 mm2]}
  scheduler: {estimate: 0.12 mm2, range: [0.06 mm2, 0.2 mm2], source: "what is left of an A100 core's 3.7 mm2"}
  warp_slot: {estimate: 1500 um2, range: [500 um2, 4000 um2]}
  link: {value: 70 mm2, source: "derived from LLMCompass's die photo: A100's 300 GB/s take 21 mm2"}
  die_link: {estimate: 60 mm2, range: [20 mm2, 120 mm2]}
  rest: {value: 40 mm2, range: [4 mm2, 40 mm2], source: "LLMCompass's die photo of A100"}
  sparse: {estimate: 0.1, range: [0.05, 0.3], source: a selector for each multiplier}
  control_share: {estimate: 0.3, range: [0.1, 0.5], source: "what control takes of TPU v1, the smallest core that set `systolic_control`"}
  rest_share: {estimate: 0.2, range: [0.1, 0.3], source: "likewise, of TPU v5e and L4"}
  full_size: {estimate: 225 mm2, range: [150 mm2, 800 mm2], source: "a little under the smallest chip that set `wire`"}
energy:
  mac:
    source: "Jouppi et al., ISCA 2021, Table 2: a multiplication and a 32-bit addition"
    fp32: 1.69 pJ
    fp16: 0.72 pJ
    bf16: 0.59 pJ
    int32: 1.51 pJ
    int8: 0.1 pJ
    fp64: {estimate: 6.5 pJ, range: [4 pJ, 9 pJ], source: by the square of the mantissa}
    tf32: {estimate: 0.78 pJ, range: [0.7 pJ, 1 pJ], source: by the square of the mantissa}
    fp8: {estimate: 0.22 pJ, range: [0.15 pJ, 0.3 pJ]}
    fp6: {estimate: 0.16 pJ, range: [0.1 pJ, 0.22 pJ]}
    fp4: {estimate: 0.1 pJ, range: [0.05 pJ, 0.15 pJ]}
    int24: {estimate: 0.85 pJ, range: [0.6 pJ, 1.1 pJ], source: by the square of the width}
    int16: {estimate: 0.35 pJ, range: [0.25 pJ, 0.5 pJ], source: by the square of the width}
    int4: {estimate: 0.045 pJ, range: [0.03 pJ, 0.06 pJ], source: by the square of the width}
  mac_overhead: {estimate: 1.5, range: [1.1, 2.2], source: registers and clocks}
  lane_op: {estimate: 3 pJ, range: [1.5 pJ, 6 pJ]}
  sram: {value: 1.75 pJ/B, source: "Jouppi et al., ISCA 2021, Table 2"}
  sram_growth: {value: 0.14, range: [0.1, 0.5], source: "derived from that table's 32 KB and 1 MB"}
  wire: {value: 30 fJ/bit/mm, range: [20 fJ/bit/mm, 40 fJ/bit/mm], source: "Dally, VLSI 2018"}
  dram_controller: {estimate: 4 pJ/bit, range: [1 pJ/bit, 10 pJ/bit], source: "boards measure 12 to 15 pJ/bit in all (Antepara et al., SC 2025)"}
  link: {value: 5.6 pJ/bit, source: "a 112G SerDes in 5 nm, VLSI 2022"}
  leakage: {estimate: 0.06 W/mm2, range: [0.03 W/mm2, 0.1 W/mm2], source: "TPU v4i idles at 55 W and H100 at 72 W"}
  clock_tree: {estimate: 0.05 W/mm2, range: [0.02 W/mm2, 0.08 W/mm2], source: the rest of that}
  voltage_slope: {value: 0.68, range: [0.4, 1], source: "derived from Jouppi et al., ISCA 2021: 1.5 times the clock took 2.6 times the power"}
  least_voltage: {estimate: 0.75, range: [0.65, 0.9]}
  rated_share: {estimate: 0.5, range: [0.3, 1]}
  unmodelled: {estimate: 1.5, range: [1, 2.5], source: "H100's measured power needs 1.3 to 1.5; five TPUs are rated at 1.5 to 2.9 times their sums"}
  rating:
    systolic: {estimate: 1, range: [0.8, 2], source: TPUs are rated for all that they can draw}
    simt: {estimate: 0.5, range: [0.2, 0.7], source: "GPUs cap their power, and let the clock fall"}
  die_link: {estimate: 0.5 pJ/bit, range: [0.25 pJ/bit, 1.3 pJ/bit], source: UCIe on an interposer}
  switch_port: {estimate: 10 pJ/bit, range: [5 pJ/bit, 20 pJ/bit], source: "a switch of 51.2 Tb/s draws about 500 W"}
small_chip: {estimate: 50 W, range: [20 W, 70 W], source: "T4 and L4, at 70 W, still have whole boards"}
wire_delay: {estimate: 0.3 ns/mm, range: [0.1 ns/mm, 1 ns/mm], source: wires with repeaters and pipeline registers}
limits:
  reticle: {value: 858 mm2, source: the 26 mm by 33 mm field of a scanner}
  package: {estimate: 4700 mm2, range: [2800 mm2, 4700 mm2], source: the largest interposers span 5.5 reticles}
  usable_edge: {estimate: 0.8, range: [0.7, 0.9], source: corners and the host interface take the rest}
  link_edge: {estimate: 32 mm, range: [25 mm, 80 mm]}
  die_link_edge: {estimate: 2 mm, range: [1.5 mm, 6 mm], source: "Blackwell has 5 TB/s on about 26 mm, and UCIe reaches three times that"}
  wafer: {value: 46225 mm2, source: Cerebras WSE-3}
  switch_bandwidth: {estimate: 12800 GB/s, range: [3600 GB/s, 12800 GB/s], source: "Ethernet switches reach 102.4 Tb/s, and NVLink 5's 28.8"}
  copper_chips: {value: 72, source: "NVIDIA's NVL72, one rack"}
  host_devices: {estimate: 48, range: [24, 48], source: "two sockets with 12 channels of two modules each"}
price:
  clustering: {value: 10, source: "Feng and Ma, Chiplet Actuary, DAC 2022"}
  substrate: {value: 0.02 USD/mm2, source: "Feng and Ma, DAC 2022: 0.005 USD/mm2 over four times the area"}
  interposer: {estimate: 0.5 USD/mm2, range: [0.1 USD/mm2, 0.7 USD/mm2], source: "Silicon Analysts put H100's package at 750 USD"}
  stack_footprint: {estimate: 110 mm2, range: [90 mm2, 130 mm2]}
  bond_yield: {value: 0.99, range: [0.95, 0.995], source: "Feng and Ma, DAC 2022"}
  test: {value: 0.335, range: [0.2, 0.8], source: "Khan and Mann, CSET, 2020"}
  margin: {estimate: 0.55, range: [0.4, 0.65]}
  board: {estimate: 300 USD, range: [150 USD, 800 USD]}
  board_power: {estimate: 0.8 USD/W, range: [0.3 USD/W, 1.5 USD/W]}
  network: {estimate: 60 USD/GBps, range: [20 USD/GBps, 160 USD/GBps], source: "3000 USD for a port of 400 Gb/s, with its cables and switches"}
  link_switch: {estimate: 2 USD/GBps, range: [0.5 USD/GBps, 8 USD/GBps]}
  optics: {estimate: 8 USD/GBps, range: [4 USD/GBps, 15 USD/GBps], source: "about 800 USD for a transceiver of 800 Gb/s"}
  upper_network: {estimate: 0.5, range: [0.3, 0.7], source: "two of three switch ports and half of the optics, but not the NIC"}
  wafer_package: {estimate: 2.5 USD/mm2, range: [1 USD/mm2, 8 USD/mm2]}
carbon:
  board: {estimate: 60 kg, range: [20 kg, 150 kg]}
  host: {estimate: 1300 kg, range: [700 kg, 3000 kg]}
maturity:
  share: {estimate: 0.5, range: [0.3, 0.7], source: "XLA and CUDA still gained 2.2 and 1.8 times after their first benchmarks"}
  gain: {estimate: 0.5, range: [0.2, 0.6], source: "those gains took 20 months (Jouppi et al., ISCA 2021)"}
  ceiling: {estimate: 0.85, range: [0.6, 0.9], source: what the software of shipping chips reaches}
error:
  area: {value: 1, range: [0.78, 1.28], source: "docs/money.md: three times the mean error over twelve chips"}
  unanchored_area: {value: 1, range: [0.78, 2.4], source: "docs/money.md: the sums are up to 59% low on four recent chips"}
  power: {value: 1, range: [0.6, 1.66], source: "docs/money.md: three times the mean error over five TPUs"}
  time:
    calibrated: {value: 0.09, source: "docs/accuracy.md: GEMMs and attention"}
    derived: {value: 0.14, source: "docs/accuracy.md: the mean of the chips that were not fitted"}
    datasheet: {estimate: 0.28, range: [0.15, 0.45], source: the worst of those}
  deployment:
    dense: {value: 0.07, source: "docs/accuracy.md: measured frontiers"}
    moe: {value: 0.25, source: likewise}
launch:
  least: {value: 0.05 us, source: "a TPU's compiled program takes 0.09 to 0.11 us"}
  most: {value: 3 us, source: "GPUs take 0.7 to 2.3 us, and SGLang on TPU v6e 3 us more"}
market_gain: {estimate: 0.3, range: [0.15, 0.5], source: "recalled from Epoch AI's trend of FLOP/s for a dollar"}
