#include "tcosim/kernel/blocked/kernel.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::kernel {

Operand Kernel::constant(double value) {
  if (value >= 0 && value < Operand::payload_limit && value == std::floor(value))
    return {Operand::Kind::Immediate, static_cast<std::int64_t>(value)};
  const auto slot = std::ranges::find(literals, value) - literals.begin();
  if (slot == std::ssize(literals)) literals.push_back(value);
  return {Operand::Kind::Literal, slot};
}

ElementType Kernel::resolve(TypeName name, ElementType dtype) const {
  if (name.parameter < 0) return name.fixed;
  const std::optional<TypeName>& fallback = type_parameters[name.parameter].fallback;
  const ElementType type = fallback ? resolve(*fallback, dtype) : dtype;
  return name.wide ? accumulator_of(type) : type;
}

}  // namespace tcosim::kernel
