#pragma once

#include <span>

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::engine {

/// A blocked stream: it waits for a token, or its signal finds the token's queue full.
struct Stuck {
  int token;
  bool waits;
};

/// Throws an `InputError` that says which stream waits for which token.
[[noreturn]] void refuse_deadlock(const kernel::Launch& launch, std::span<const Stuck> streams);

}  // namespace tcosim::engine
