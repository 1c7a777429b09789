#pragma once

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::kernel {

/// Checks scopes, loop structure, operands, and that each token joins one signaller to one waiter.
void verify(const Program& program);

}  // namespace tcosim::kernel
