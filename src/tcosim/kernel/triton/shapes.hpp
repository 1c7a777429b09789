#pragma once

#include "tcosim/kernel/triton/builder.hpp"

namespace tcosim::kernel::ttir {

using Shape = std::vector<std::int64_t>;

/// The results of an operation that only moves elements about; nothing if it is of another kind.
std::optional<Values> rearrange(Builder& builder, const Operation& operation, const Values& operands);

/// The same elements in the same order, with other sides.
Value reshaped(Builder& builder, const Value& value, Sides from, Sides to);
/// The part of a tensor at one position of its first axis.
Value slice(Builder& builder, const Value& value, const Type& type, std::int64_t position);
/// Each element's position along one axis.
Poly coordinate(Algebra& algebra, const Type& type, std::size_t axis);

}  // namespace tcosim::kernel::ttir
