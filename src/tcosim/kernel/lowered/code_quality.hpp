#pragma once

#include "tcosim/support/config/keys.hpp"

namespace tcosim::kernel {

/// Inefficiencies of real machine code below the level of tile instructions. The defaults are ideal code.
/// code_quality.cpp documents each member.
struct CodeQuality {
  double products = 1;
  double vector = 1;
  double loads = 1;
  double stores = 1;
  double dram = 1;
  double start_cycles = 0;
  double restart_cycles = 0;
  double block_cycles = 0;
  double sync_cycles = 0;
  double warp_cycles = 0;
  double exposed_reads = 0;
  double exposed_unbuffered = 0;
  double drift = 0;
  double run_bytes = 0;
  double exposed_alone = 0;
  double product_cycles = 0;
  double async_cycles = 0;
  double stagger = 0;
  double wave_drift = 1;
  double rival_drift = 0;
  double fixed_registers = 32;
  double address_registers = 0;
  double fragment_steps = 0;
  double staged_loads = 0;
  bool multicasts = true;
  bool spills = false;

  /// Whether a compiler's use of registers is modelled. Perfect code fits its fragments to what is left.
  bool counts_registers() const { return address_registers + fragment_steps + staged_loads > 0; }
};

Keys code_keys(CodeQuality& code);

}  // namespace tcosim::kernel
