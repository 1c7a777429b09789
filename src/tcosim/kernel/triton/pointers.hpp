#pragma once

#include "tcosim/kernel/triton/memory.hpp"

namespace tcosim::kernel::ttir {

/// The results of an operation that uses or makes a pointer or a descriptor; nothing if it is of another
/// kind.
std::optional<Values> use_memory(Builder& builder, Memory& memory, const Operation& operation,
                                 const Values& operands);

/// A tensor descriptor (TMA), where `numbers` are the shape and then the strides.
Value described(Builder& builder, Value pointer, std::span<const Value> numbers);

}  // namespace tcosim::kernel::ttir
