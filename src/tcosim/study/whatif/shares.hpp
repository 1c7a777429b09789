#pragma once

#include <cmath>

namespace tcosim::study {

/// The log-mean Divisia index. When a sum goes from `before` to `after`, this is the factor on its inverse
/// that is due to one term's `rise`. The factors of all terms multiply to `before / after`, in any order.
inline double factor_of(double rise, double before, double after) {
  const double change = after - before;
  const double mean = change == 0 ? before : change / std::log1p(change / before);
  return std::exp(-rise / mean);
}

}  // namespace tcosim::study
