#pragma once

#include "tcosim/kernel/triton/builder.hpp"

namespace tcosim::kernel::ttir {

/// The result of an operation that touches no memory and has no control flow; nothing if it is unknown.
std::optional<Value> compute(Builder& builder, const Operation& operation,
                             const std::vector<Value>& operands);

/// `a` if the condition holds, or else `b`.
Value choose(Builder& builder, const Value& condition, const Value& a, const Value& b, const Type& type);

}  // namespace tcosim::kernel::ttir
