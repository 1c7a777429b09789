#include "tcosim/hardware/silicon/wafer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tcosim/support/base/formula.hpp"

namespace tcosim::hardware {

namespace {

/// In mm: a 300 mm wafer less 5 mm of edge exclusion, and the scribe line between dies.
constexpr double usable_wafer_diameter = 290;
constexpr double wafer_scribe = 0.2;

}  // namespace

double dies_per_wafer(Area die, std::string* formula) {
  const double pitch = std::sqrt(die.value) + wafer_scribe;
  return std::max(1.0, evaluate_formula(formula, [&](auto f) {
                    return f.constant(std::numbers::pi, "3.14159") * f(usable_wafer_diameter, "mm") *
                           (f(usable_wafer_diameter) / (f(4) * power(f(pitch, "mm"), f(2))) -
                            f(1) / (f.constant(std::numbers::sqrt2, "1.41421") * f(pitch)));
                  }));
}

double die_yield(Area die, double defects_per_cm2, double clustering, Harvest harvest, std::string* formula) {
  const double defects = die.value / 100 * defects_per_cm2;
  const double ratio = harvest.core_share * defects / (defects + clustering);
  double with_so_many = evaluate_formula(formula, [&](auto f) {
    return power(f(1) + f(die.value / 100, "cm2") * f(defects_per_cm2, "defects/cm2") / f(clustering),
                 -f(clustering));
  });
  double good = with_so_many;
  for (std::int64_t count = 1; count <= harvest.spares && with_so_many > 1e-9 * good; ++count) {
    with_so_many *= ratio * (clustering + count - 1) / count;
    good += with_so_many;
  }
  return good;
}

}  // namespace tcosim::hardware
