#pragma once

#include "tcosim/kernel/triton/builder.hpp"

namespace tcosim::kernel::ttir {

/// The result of an operation of `arith` on two integers, such as `addi` or `shrui`; nothing if it is
/// another. Where it can, that stays a polynomial, so that addresses keep their strides.
std::optional<Value> integer_operation(Builder& builder, const std::string& name, const Values& operands,
                                       const Type& type);

/// An integer of this type in int32, changed so that signed comparisons order it as unsigned ones would.
Value in_unsigned_order(Builder& builder, const Value& value, const Type& type);

}  // namespace tcosim::kernel::ttir
