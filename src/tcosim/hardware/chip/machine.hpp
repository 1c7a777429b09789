#pragma once

#include <algorithm>

#include "tcosim/hardware/chip/architecture.hpp"

namespace tcosim::hardware {

/// What each event costs at the chip's clock and voltage.
struct Energies {
  EnumArray<ElementType, Joules> mac;
  /// One lane of one full-rate instruction.
  Joules lane_op;
  Per<Joules, Bytes> scratchpad;
  /// Between a core and the rest of the chip.
  Per<Joules, Bytes> transfer;
  Per<Joules, Bytes> dram;
  /// To another chip.
  Per<Joules, Bytes> link;
};

/// Voltage rises with the clock, from a floor.
struct VoltageCurve {
  Hertz nominal_clock{1e9};
  double slope = 0;
  double least = 1;

  /// Over the nominal voltage.
  double at(Hertz clock) const { return std::max(least, 1 + slope * (clock / nominal_clock - 1)); }
};

/// All that running a program needs to know. `silicon` makes one from a description.
struct Machine {
  Architecture chip;
  Energies energy;
  /// Leakage and clocks, which any running kernel draws; and the lower power with no work at all.
  Watts idle_power;
  Watts resting_power;
  Watts tdp;
  VoltageCurve voltage;
};

}  // namespace tcosim::hardware
