about: AMD Radeon HD 6970 (Cayman), with words of four slots
source: "an estimate: AMD's specifications, as recalled"
base: radeon-hd-5870
clock: 880 MHz
cores: 24
core:
  slots: 4
  slot: {int_mul: any, special: any, int24_mul: any, fp64: any, convert: any}
  issue: {int_mul: 4, special: 3, shuffle: {estimate: 4, range: [2, 8], source: through the scratchpad}}
dram: {size: 2 GiB, bandwidth: 176 GB/s}
die_area: {estimate: 389 mm2, range: [375 mm2, 400 mm2]}
tdp: 250 W
price: {estimate: 369 USD, range: [340 USD, 400 USD], source: when it was current}
