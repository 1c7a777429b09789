#pragma once

#include <cstdint>

#include "tcosim/support/base/enum_names.hpp"

namespace tcosim::inline support {

enum class ElementType : std::uint8_t {
  Fp64,
  Fp32,
  Tf32,
  Fp16,
  Bf16,
  Fp8,
  Fp6,
  Fp4,
  Int32,
  Int24,
  Int16,
  Int8,
  Int4
};

constexpr auto names_of(ElementType /*unused*/) {
  return name_list("fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "fp6", "fp4", "int32", "int24", "int16",
                   "int8", "int4");
}

/// Bits in memory. tf32 and int24 are stored in whole words.
constexpr int bits_of(ElementType type) {
  constexpr EnumArray<ElementType, int> bits{{64, 32, 32, 16, 16, 8, 6, 4, 32, 32, 16, 8, 4}};
  return bits[type];
}

/// The significant bits of an integer type: like `bits_of`, but 24 for int24.
constexpr int width_of(ElementType type) { return type == ElementType::Int24 ? 24 : bits_of(type); }

constexpr double bytes_of(ElementType type) { return bits_of(type) / 8.0; }

constexpr bool is_integer(ElementType type) { return type >= ElementType::Int32; }

/// The accumulator type of a matmul whose operands have `type`.
constexpr ElementType accumulator_of(ElementType type) {
  if (is_integer(type)) return ElementType::Int32;
  return type == ElementType::Fp64 ? type : ElementType::Fp32;
}

/// The nearest value that `type` holds. Integers truncate and wrap; fp8 (E4M3), fp6 (E2M3) and fp4 (E2M1)
/// saturate.
double round_to(ElementType type, double value);

}  // namespace tcosim::inline support
