#pragma once

#include "tcosim/kernel/triton/builder.hpp"

namespace tcosim::kernel::ttir {

/// A function of each element, by its name in MLIR's `math` dialect or in C; nothing if it is unknown.
/// `element` is the type of its operands.
std::optional<Value> math_function(Builder& builder, std::string_view name, const Values& operands,
                                   ElementType element);

/// The result of a function of a vendor's library, such as `__nv_tanhf` or `__ocml_tanh_f32`.
Value call_library(Builder& builder, const Operation& operation, const Values& operands);

/// The results of inline assembly. Each of its statements costs an instruction, and their values are unknown.
Values run_assembly(Builder& builder, const Operation& operation, const Values& operands);

}  // namespace tcosim::kernel::ttir
