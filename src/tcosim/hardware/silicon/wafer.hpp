#pragma once

#include <cstdint>

#include "tcosim/support/base/units.hpp"

namespace tcosim::hardware {

/// Whole dies on a wafer, on average over placements.
double dies_per_wafer(Area die, std::string* formula = nullptr);

/// Spare cores on a die, and the share of its area that all its cores take.
struct Harvest {
  std::int64_t spares = 0;
  double core_share = 0;
};

/// The share of dies that can be sold. Defects cluster, so their count is negative binomial, and
/// (1 + area x defects / c)^-c of the dies have none. A die is also good if all of its defects lie in cores,
/// and there is a spare for each. `formula` receives that of the dies with no defect.
double die_yield(Area die, double defects_per_cm2, double clustering, Harvest harvest = {},
                 std::string* formula = nullptr);

}  // namespace tcosim::hardware
