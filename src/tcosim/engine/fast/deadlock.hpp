#pragma once

#include <span>

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::engine {

/// A blocked stream: it waits for a token, or its signal finds the token's queue full.
struct BlockedStream {
  int token;
  bool waits;
};

/// Throws an `InputError` that says which stream waits for which token.
[[noreturn]] void throw_deadlock(const kernel::Launch& launch, std::span<const BlockedStream> streams);

}  // namespace tcosim::engine
