# Multiplying numbers of several words: do limbs of 24 bits or of 32 suit each chip?
name: The width of a limb
workloads:
  - {name: 24-bit limbs, model: multiply-24, batch: 262144, chips: 1, software: ideal}
  - {name: 32-bit limbs, model: multiply-32, batch: 262144, chips: 1, software: ideal}
designs: [gtx-480, radeon-hd-5870, radeon-hd-6970]
