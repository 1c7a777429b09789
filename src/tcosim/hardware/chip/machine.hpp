#pragma once

#include <algorithm>

#include "tcosim/hardware/chip/architecture.hpp"

namespace tcosim::hardware {

/// Dynamic energy per event, at the chip's clock and voltage.
struct Energies {
  EnumArray<ElementType, Joules> mac;
  /// Per SIMD lane of one full-rate vector instruction.
  Joules lane_op;
  Per<Joules, Bytes> scratchpad;
  /// Moving data between a core and the rest of the chip; on a mesh, over one hop.
  Per<Joules, Bytes> transfer;
  Per<Joules, Bytes> dram;
  /// Sending data to another chip.
  Per<Joules, Bytes> link;
  /// Reading far memory.
  Per<Joules, Bytes> far;
};

/// The DVFS curve: voltage is linear in the clock, but never below `least`.
struct VoltageCurve {
  Hertz nominal_clock{1e9};
  double slope = 0;
  double least = 1;

  /// The voltage at `clock`, as a multiple of the nominal voltage.
  double at(Hertz clock) const { return std::max(least, 1 + slope * (clock / nominal_clock - 1)); }
};

/// Everything that the engines need to run a program on a chip. `Silicon` builds one from a description.
struct Machine {
  Architecture chip;
  Energies energy;
  /// `static_power` is the leakage and clock-tree power drawn while any kernel runs. `idle_power`, which may
  /// be lower, is drawn when nothing runs.
  Watts static_power;
  Watts idle_power;
  Watts tdp;
  VoltageCurve voltage;
};

}  // namespace tcosim::hardware
