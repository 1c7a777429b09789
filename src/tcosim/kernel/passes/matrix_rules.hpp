#pragma once

#include "tcosim/hardware/chip/chip.hpp"
#include "tcosim/kernel/blocked/kernel.hpp"

namespace tcosim::kernel {

/// Throws `Infeasible` at a fragment or an `mma` that the chip has no instruction for. What it asks of
/// strides, whose values come later, goes into the signature as requirements.
void check_matrix_instructions(const Kernel& kernel, const hardware::Chip& chip, ElementType dtype,
                               Signature& signature);

}  // namespace tcosim::kernel
