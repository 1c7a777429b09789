#pragma once

#include "tcosim/hardware/chip/architecture.hpp"
#include "tcosim/kernel/blocked/kernel.hpp"

namespace tcosim::kernel {

/// Names a fragment or an `mma` for which the chip has no instruction.
std::optional<Infeasible> check_matrix_instructions(const Kernel& kernel, const hardware::Architecture& chip,
                                                    ElementType dtype);

/// Adds to the signature what a SIMT core requires of the fragments' strides, whose values are bound later.
void require_fragment_strides(const Kernel& kernel, const hardware::Architecture& chip, ElementType dtype,
                              Signature& signature);

}  // namespace tcosim::kernel
