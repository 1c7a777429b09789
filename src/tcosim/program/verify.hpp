#pragma once

#include "tcosim/program/program.hpp"

namespace tcosim {

/// Checks scopes, loop structure, operands, and that each token joins one signaller to one waiter.
void verify(const Program& program);

/// Throws if the program is for another style of core, or needs an instruction that the chip lacks.
void verify_target(const Program& program, const Chip& chip);

}  // namespace tcosim
