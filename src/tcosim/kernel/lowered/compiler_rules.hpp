#pragma once

#include <compare>

namespace tcosim::kernel {

/// Where a compiler's lowering departs from ours. `engine::routine_keys` documents each member.
struct CompilerRules {
  bool powers_of_two = false;
  bool splits_sums = true;
  bool in_lockstep = false;
  bool streams_elements = false;

  auto operator<=>(const CompilerRules&) const = default;
};

}  // namespace tcosim::kernel
