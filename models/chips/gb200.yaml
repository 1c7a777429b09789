about: "NVIDIA GB200: one GPU of an NVL72 rack"
source: "NVIDIA's datasheet, and the system files of ai-dynamo/aiconfigurator"
base: b200
clock: {value: 2008 MHz, source: derived from the datasheet's 2500 TFLOP/s; the boost clock is 2062 MHz}
cores: 152
spare_cores: {estimate: 8, range: [0, 16], source: "recalled: 160 are made"}
dram: {size: 192 GiB, stacks: 8, visible: {value: 0.9637, source: "aiconfigurator: 189,471 MiB"}}
links.domain: 72
network.bandwidth: {estimate: 50 GB/s, range: [50 GB/s, 100 GB/s], source: its usual rack}
die_area: {estimate: 1600 mm2, range: [1500 mm2, 1680 mm2], source: as on b200}
tdp: 1200 W
price: {estimate: 35000 USD, range: [30000 USD, 40000 USD], source: "Morgan Stanley, May 2026"}
maturity.shipped: {fitted: 0.71, range: [0.3, 0.85], source: "docs/accuracy.md: its best engines against the mature software"}
# A host is a compute tray with two Grace CPUs, and its share of the rack's switches.
host:
  chips: 4
  power: {value: 1870 W, source: "derived from a rack of 120 kW, less its 72 chips"}
  price: {estimate: 27000 USD, range: [20000 USD, 50000 USD], source: "a rack of $3.0M, less its 72 chips"}
calibrated: {gemm: fp8 fp4, moe: bf16 fp8 fp4, mla: bf16 fp8, collective: any, exchange: any, serving: bf16 fp8 fp4, training: bf16 fp8, source: docs/accuracy.md}
