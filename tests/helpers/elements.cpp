#include "helpers/elements.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace tcosim {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

struct Format {
  int exponent_bits;
  int fraction_bits;

  explicit Format(ElementType type) {
    using enum ElementType;
    exponent_bits = type == Fp64 ? 11 : type == Fp16 ? 5 : type == Fp8 ? 4 : bits_of(type) < 8 ? 2 : 8;
    fraction_bits = bits_of(type) - 1 - exponent_bits;
  }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  int top() const { return (1 << exponent_bits) - 1; }
  /// The formats of 8 bits and fewer use their top exponent for numbers too.
  bool has_infinity() const { return exponent_bits > 4; }
};

}  // namespace

double apply_to_numbers(kernel::TileOp op, double a, double b) {
  switch (op) {
    case kernel::TileOp::Negate: return -a;
    case kernel::TileOp::Abs: return std::abs(a);
    case kernel::TileOp::Exp: return std::exp(a);
    case kernel::TileOp::Log: return std::log(a);
    case kernel::TileOp::Popcount: return std::popcount(encode(ElementType::Int32, a));
    case kernel::TileOp::Floor: return std::floor(a);
    case kernel::TileOp::Round: return std::nearbyint(a);
    case kernel::TileOp::Exp2: return std::exp2(a);
    case kernel::TileOp::Log2: return std::log2(a);
    case kernel::TileOp::Sin: return std::sin(a);
    case kernel::TileOp::Cos: return std::cos(a);
    case kernel::TileOp::Atan: return std::atan(a);
    case kernel::TileOp::Erf: return std::erf(a);
    case kernel::TileOp::Opaque: return std::numeric_limits<double>::quiet_NaN();
    case kernel::TileOp::Sqrt: return std::sqrt(a);
    case kernel::TileOp::Rsqrt: return 1 / std::sqrt(a);
    case kernel::TileOp::Tanh: return std::tanh(a);
    case kernel::TileOp::Sigmoid: return sigmoid(a);
    case kernel::TileOp::Relu: return std::max(a, 0.0);
    case kernel::TileOp::Gelu: return a / 2 * (1 + std::erf(a / std::numbers::sqrt2));
    case kernel::TileOp::Silu: return a * sigmoid(a);
    case kernel::TileOp::Add: return a + b;
    case kernel::TileOp::Subtract: return a - b;
    case kernel::TileOp::Multiply: return a * b;
    case kernel::TileOp::Divide: return a / b;
    case kernel::TileOp::Min: return std::min(a, b);
    case kernel::TileOp::Max: return std::max(a, b);
    case kernel::TileOp::Less: return a < b ? 1 : 0;
    case kernel::TileOp::LessEqual: return a <= b ? 1 : 0;
    case kernel::TileOp::Equal: return a == b ? 1 : 0;
    case kernel::TileOp::NotEqual: return a != b ? 1 : 0;
    default: return a;
  }
}

double apply_to_words(kernel::TileOp op, int bits, double left, double right) {
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  const std::uint64_t a = static_cast<std::uint64_t>(std::llround(left)) & mask;
  const std::uint64_t b = static_cast<std::uint64_t>(std::llround(right)) & mask;
  switch (op) {
    case kernel::TileOp::MultiplyHigh: return static_cast<double>(a * b >> bits);
    case kernel::TileOp::AddHigh: return static_cast<double>((a + b) >> bits);
    case kernel::TileOp::ShiftRight: return static_cast<double>(a >> std::min<std::uint64_t>(b, bits));
    case kernel::TileOp::ShiftRightSigned:
      return std::floor(std::ldexp(left, -static_cast<int>(std::min<std::uint64_t>(b, bits))));
    case kernel::TileOp::ShiftLeft: return static_cast<double>(a << std::min<std::uint64_t>(b, bits) & mask);
    case kernel::TileOp::And: return static_cast<double>(a & b);
    case kernel::TileOp::Or: return static_cast<double>(a | b);
    case kernel::TileOp::Xor: return static_cast<double>(a ^ b);
    default: return static_cast<double>(a * b & mask);
  }
}

std::uint64_t encode(ElementType type, double value) {
  if (is_integer(type))
    return static_cast<std::uint64_t>(std::llround(value)) & ((std::uint64_t{1} << bits_of(type)) - 1);
  const Format format(type);
  const std::uint64_t sign = std::signbit(value) ? std::uint64_t{1} << (bits_of(type) - 1) : 0;
  if (!std::isfinite(value))
    return sign | static_cast<std::uint64_t>(format.top()) << format.fraction_bits |
           (std::isnan(value) ? 1 : 0);
  const int exponent = value == 0 ? 1 : std::max(std::ilogb(value) + format.bias(), 1);
  // The hidden bit of a normal number adds one to the exponent's field.
  const auto significand = static_cast<std::uint64_t>(
      std::ldexp(std::abs(value), format.fraction_bits + format.bias() - exponent));
  return sign | ((static_cast<std::uint64_t>(exponent - 1) << format.fraction_bits) + significand);
}

double decode(ElementType type, std::uint64_t bits) {
  if (is_integer(type))
    return round_to(type, static_cast<double>(bits & ((std::uint64_t{1} << bits_of(type)) - 1)));
  const Format format(type);
  const std::uint64_t hidden = std::uint64_t{1} << format.fraction_bits;
  const std::uint64_t fraction = bits % hidden;
  const int exponent = static_cast<int>(bits >> format.fraction_bits) & format.top();
  double size = std::ldexp(static_cast<double>(fraction + (exponent > 0 ? hidden : 0)),
                           std::max(exponent, 1) - format.bias() - format.fraction_bits);
  if (format.has_infinity() && exponent == format.top()) size = fraction == 0 ? HUGE_VAL : NAN;
  return (bits >> (bits_of(type) - 1) & 1) != 0 ? -size : size;
}

}  // namespace tcosim
