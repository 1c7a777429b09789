#pragma once

#include <vector>

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::kernel {

/// The vector instructions that implement an elementwise operation. Hardware exp and log are base 2.
std::vector<VectorOp> expansion(TileOp op);

}  // namespace tcosim::kernel
