#pragma once

#include <cmath>

namespace tcosim::inline support {

/// A positive number, rounded to so many significant digits.
inline double to_significant_digits(double value, int digits) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - (digits - 1));
  return std::round(value / unit) * unit;
}

}  // namespace tcosim::inline support
