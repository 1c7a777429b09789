#pragma once

#include <string>

#include "tcosim/hardware/chip/memory_system.hpp"
#include "tcosim/hardware/chip/microarchitecture.hpp"
#include "tcosim/hardware/chip/network.hpp"

namespace tcosim::hardware {

/// The parts of a chip that determine performance. Lowering and the engines see only this, so never a price.
struct Architecture {
  /// For messages only. No result and no cache's key depends on it.
  std::string name;
  Microarchitecture compute;
  MemorySystem memory;
  Network network;

  /// The peak bandwidth of the memory in which tensors live: the DRAM, or with none the on-chip memory.
  Bandwidth home_bandwidth() const {
    if (memory.dram().size.value > 0) return memory.dram().bandwidth;
    return Bytes{memory.on_chip().bytes_per_cycle_per_core * compute.cores} * compute.clock;
  }
  /// Turns that memory's times into cycles when the cores run at `clock`. SRAM keeps its cycles at any clock.
  Hertz home_clock(Hertz clock) const { return memory.dram().is_sram ? compute.clock : clock; }

  /// Sustained bandwidth of the shared on-chip memory, as a multiple of sustained DRAM bandwidth.
  double on_chip_speedup() const {
    const OnChipMemory& shared = memory.on_chip();
    return shared.bytes_per_cycle_per_core * shared.efficiency * compute.cores * compute.clock.value /
           memory.dram().sustained().value;
  }
};

}  // namespace tcosim::hardware
