#pragma once

#include "tcosim/arch/chip.hpp"

namespace tcosim {

/// What each event costs at the chip's clock and voltage.
struct Energies {
  EnumArray<ElementType, Joules> mac;
  /// One lane of one full-rate instruction.
  Joules lane_op;
  Per<Joules, Bytes> scratchpad;
  /// Between a core and the rest of the chip.
  Per<Joules, Bytes> transfer;
  Per<Joules, Bytes> dram;
};

/// All that running a program needs to know. `silicon` makes one from a description.
struct Machine {
  Chip chip;
  Energies energy;
  Watts idle_power;
  Watts tdp;
};

}  // namespace tcosim
