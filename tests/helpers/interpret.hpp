#pragma once

#include <map>
#include <string>
#include <vector>

#include "tcosim/kernel/blocked/kernel.hpp"

namespace tcosim {

/// Tensors by name, in row-major order.
using TensorValues = std::map<std::string, std::vector<double>>;

/// Runs a kernel on real numbers, rounding each result to its element type, and returns the outputs.
/// `symbols` gives every size and knob. Elements that nothing stored are NaN.
TensorValues interpret(const kernel::Kernel& kernel, ElementType dtype, const kernel::SymbolValues& symbols,
                       const TensorValues& inputs);

}  // namespace tcosim
