#pragma once

#include <cstdint>
#include <functional>
#include <utility>

// Root finding and quantiles. Boost.Math does the work, and stays in one file because it is slow to compile.

namespace tcosim::inline support {

/// Standard deviations above the mean of a normal distribution, at this quantile.
double normal_quantile(double quantile);

/// The quantile of the symmetric triangular distribution from -1 to 1.
double triangular_quantile(double quantile);

/// The mean of max(0, N - `count`), where N is Poisson with this mean.
double poisson_excess(double mean, double count);

/// The x > 0 with `load` (exp(x) - 1) = x, for a load between 0 and 1. In a queue with Poisson arrivals and
/// service of fixed length, the chance of finding n others waiting falls as exp(-x n).
double queue_decay(double load);

/// The largest x in [`low`, `high`] with `strain(x) <= 1`, to the relative tolerance `precision`; `low` if
/// there is none. `strain` must increase with x, and `low` must be positive.
double largest_within(double low, double high, double precision, const std::function<double(double)>& strain);

/// Bisects to an interval no longer than `width` in which `holds` turns from false to true. `holds` is
/// assumed false at `low` and true at `high`, and is not called there.
std::pair<double, double> bisect(double low, double high, double width,
                                 const std::function<bool(double)>& holds);

/// The least whole number from `low` on at which `holds` has turned true; `high`, which is not tried, if none
/// before.
std::int64_t first_where(std::int64_t low, std::int64_t high, const std::function<bool(std::int64_t)>& holds);

}  // namespace tcosim::inline support
