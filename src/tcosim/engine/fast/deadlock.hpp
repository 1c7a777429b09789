#pragma once

#include <span>

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::engine {

/// A stream that can go no further: it waits for a token, or has signalled it as often as may be outstanding.
struct Stuck {
  int token;
  bool waits;
};

/// Throws, and says who waits for what.
[[noreturn]] void refuse_deadlock(const kernel::Launch& launch, std::span<const Stuck> streams);

}  // namespace tcosim::engine
