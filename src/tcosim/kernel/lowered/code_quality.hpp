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
  bool multicasts = true;
  bool spills = false;
};

Keys code_keys(CodeQuality& code);

}  // namespace tcosim::kernel
