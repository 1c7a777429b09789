#pragma once

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim {

/// Throws if the program is for another style of core, or needs an instruction that the chip lacks.
void verify_target(const Program& program, const Chip& chip);

}  // namespace tcosim
