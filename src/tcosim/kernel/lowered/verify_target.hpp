#pragma once

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::kernel {

/// Reports any instruction that the program needs and the chip lacks. Throws if the core styles differ.
[[nodiscard]] std::optional<Infeasible> verify_target(const Program& program,
                                                      const hardware::Architecture& chip);

}  // namespace tcosim::kernel
