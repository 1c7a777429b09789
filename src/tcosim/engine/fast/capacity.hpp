#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "tcosim/engine/fast/concrete_launch.hpp"

namespace tcosim::engine {

/// Why a candidate cannot run, if it cannot.
struct Misfit {
  enum class Cause : std::uint8_t {
    None,
    Scratchpad,
    Registers,
    Warps,
    OnChip,
    Requirement,
    Overflow,
    Empty
  };

  Cause cause = Cause::None;
  double needed = 0;
  double available = 0;
  /// The largest buffer in the memory that is too small, and its bytes.
  const kernel::Value* buffer = nullptr;
  double buffer_bytes = 0;
  const kernel::Requirement* requirement = nullptr;

  explicit operator bool() const { return cause != Cause::None; }
  /// Above 1 if it does not fit.
  double excess() const {
    return available > 0 ? needed / available : std::numeric_limits<double>::infinity();
  }
};

std::string describe(const Misfit& misfit, const kernel::Signature& signature);

/// Sets a block's footprint and its register spills, or says why it does not fit. `reserved` bytes of the
/// scratchpad hold whole tensors. `levels` is scratch.
Misfit fit_block(const hardware::Core& core, const kernel::Evaluator& values, double reserved,
                 std::vector<double>& levels, ConcreteLaunch& bound);

/// Sets the occupancy: the blocks that fit a SIMT core's scratchpad, registers and warps. Call it after
/// `bind_streams`.
void settle_occupancy(const hardware::Core& core, double reserved, ConcreteLaunch& bound);

}  // namespace tcosim::engine
