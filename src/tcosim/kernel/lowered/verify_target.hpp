#pragma once

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::kernel {

/// Names an instruction that the program needs and the chip lacks. Throws if it is for another style of core.
[[nodiscard]] std::optional<Infeasible> verify_target(const Program& program,
                                                      const hardware::Architecture& chip);

}  // namespace tcosim::kernel
