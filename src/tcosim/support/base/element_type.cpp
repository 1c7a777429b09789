#include "tcosim/support/base/element_type.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tcosim::inline support {
namespace {

struct FloatFormat {
  int fraction_bits;
  int least_exponent;
  double largest;
  bool saturates = false;
};

double round_float(FloatFormat format, double value) {
  if (value == 0 || std::isnan(value)) return value;
  if (std::isfinite(value)) {
    const int last_place = std::max(std::ilogb(value), format.least_exponent) - format.fraction_bits;
    value = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  }
  if (std::abs(value) <= format.largest) return value;
  return std::copysign(format.saturates ? format.largest : std::numeric_limits<double>::infinity(), value);
}

double wrap_integer(int bits, double value) {
  if (!std::isfinite(value)) return 0;
  const double span = std::ldexp(1, bits);
  const double wrapped = std::fmod(std::trunc(value), span);
  if (wrapped >= span / 2) return wrapped - span;
  return wrapped < -span / 2 ? wrapped + span : wrapped;
}

}  // namespace

double round_to(ElementType type, double value) {
  constexpr double largest_fp32 = std::numeric_limits<float>::max();
  switch (type) {
    case ElementType::Fp64: return value;
    case ElementType::Fp32: return round_float({23, -126, largest_fp32}, value);
    case ElementType::Tf32: return round_float({10, -126, largest_fp32}, value);
    case ElementType::Fp16: return round_float({10, -14, 65504}, value);
    case ElementType::Bf16: return round_float({7, -126, largest_fp32}, value);
    case ElementType::Fp8: return round_float({3, -6, 448, true}, value);
    case ElementType::Fp6: return round_float({3, 0, 7.5, true}, value);
    case ElementType::Fp4: return round_float({1, 0, 6, true}, value);
    default: return wrap_integer(width_of(type), value);
  }
}

}  // namespace tcosim::inline support
