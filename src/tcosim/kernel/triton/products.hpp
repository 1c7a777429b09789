#pragma once

#include "tcosim/kernel/triton/builder.hpp"

namespace tcosim::kernel::ttir {

/// The result of `tt.dot` or `tt.dot_scaled`.
Value multiply_matrices(Builder& builder, const Operation& operation, const Values& operands);

}  // namespace tcosim::kernel::ttir
