#pragma once

#include "tcosim/hardware/chip/architecture.hpp"
#include "tcosim/kernel/blocked/kernel.hpp"

namespace tcosim::kernel {

/// Reports any fragment access or `mma` for which the chip has no instruction.
std::optional<Infeasible> check_matrix_instructions(const Kernel& kernel, const hardware::Architecture& chip,
                                                    ElementType dtype);

/// Adds a SIMT core's alignment rules for fragment strides to the signature, to be checked at binding.
void require_fragment_strides(const Kernel& kernel, const hardware::Architecture& chip, ElementType dtype,
                              Signature& signature);

}  // namespace tcosim::kernel
