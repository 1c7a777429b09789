#pragma once

#include "tcosim/kernel/triton/builder.hpp"

namespace tcosim::kernel::ttir {

/// The result of an operation that touches no memory and has no control flow; nothing if it is unknown.
std::optional<Value> compute(Builder& builder, const Operation& operation, const Values& operands);

/// The elementwise operation that this is, if it is a plain sum, product, quotient, maximum or minimum.
std::optional<TileOp> binary_operation(const Operation& operation);

/// `a` if the condition holds, or else `b`.
Value choose(Builder& builder, const Value& condition, Value a, Value b, const Type& type);

}  // namespace tcosim::kernel::ttir
