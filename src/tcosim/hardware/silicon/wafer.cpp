#include "tcosim/hardware/silicon/wafer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tcosim::hardware {

double dies_per_wafer(Area die) {
  const double pitch = std::sqrt(die.value) + wafer_scribe;
  return std::max(1.0, std::numbers::pi * usable_wafer_diameter *
                           (usable_wafer_diameter / (4 * pitch * pitch) - 1 / (std::numbers::sqrt2 * pitch)));
}

double die_yield(Area die, double defects_per_cm2, double clustering, Harvest harvest) {
  const double defects = die.value / 100 * defects_per_cm2;
  const double ratio = harvest.core_share * defects / (defects + clustering);
  double with_so_many = std::pow(1 + defects / clustering, -clustering);
  double good = with_so_many;
  for (std::int64_t count = 1; count <= harvest.spares && with_so_many > 1e-9 * good; ++count) {
    with_so_many *= ratio * (clustering + count - 1) / count;
    good += with_so_many;
  }
  return good;
}

}  // namespace tcosim::hardware
