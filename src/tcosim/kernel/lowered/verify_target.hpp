#pragma once

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::kernel {

/// Throws if the program is for another style of core, or needs an instruction that the chip lacks.
void verify_target(const Program& program, const hardware::Chip& chip);

}  // namespace tcosim::kernel
