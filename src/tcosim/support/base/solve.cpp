#include "tcosim/support/base/solve.hpp"

#include <cmath>
#include <cstdint>

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/triangular.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/lambert_w.hpp>
#include <boost/math/tools/roots.hpp>
#include <boost/math/tools/toms748_solve.hpp>

namespace tcosim::inline support {
namespace {

namespace math = boost::math;

/// By default Boost computes in long double, which takes several times as long. Far out in a tail it divides
/// by a factorial that overflows, which rightly gives 0.
using InDouble = math::policies::policy<math::policies::promote_double<false>,
                                        math::policies::overflow_error<math::policies::ignore_error>>;

constexpr std::uintmax_t most_steps = 200;

}  // namespace

double normal_quantile(double quantile) {
  return math::quantile(math::normal_distribution<double, InDouble>(), quantile);
}

double triangular_quantile(double quantile) { return math::quantile(math::triangular(-1, 0, 1), quantile); }

double poisson_excess(double mean, double count) {
  const auto at_least = [&](double n) { return math::gamma_p(n, mean, InDouble()); };
  return std::max(0.0, mean * at_least(count) - count * at_least(count + 1));
}

double queue_decay(double load) { return -math::lambert_wm1(-load * std::exp(-load), InDouble()) - load; }

double largest_within(double low, double high, double precision,
                      const std::function<double(double)>& strain) {
  const auto excess = [&](double x) { return strain(x) - 1; };
  const double above = excess(high);
  if (above <= 0) return high;
  const double below = excess(low);
  if (below >= 0) return low;
  std::uintmax_t steps = most_steps;
  const auto is_close = [&](double left, double right) { return right - left <= precision * left; };
  return math::tools::toms748_solve(excess, low, high, below, above, is_close, steps).first;
}

std::pair<double, double> bisect(double low, double high, double width,
                                 const std::function<bool(double)>& holds) {
  const auto sign = [&](double x) { return x > low && (x >= high || holds(x)) ? 1.0 : -1.0; };
  std::uintmax_t steps = most_steps;
  return math::tools::bisect(
      sign, low, high, [&](double left, double right) { return right - left <= width; }, steps);
}

std::int64_t first_where(std::int64_t low, std::int64_t high,
                         const std::function<bool(std::int64_t)>& holds) {
  while (low < high) {
    const std::int64_t middle = low + (high - low) / 2;
    holds(middle) ? high = middle : low = middle + 1;
  }
  return low;
}

}  // namespace tcosim::inline support
