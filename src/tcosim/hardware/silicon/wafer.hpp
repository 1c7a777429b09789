#pragma once

#include <cstdint>

#include "tcosim/support/base/units.hpp"

namespace tcosim::hardware {

/// Gross dies per 300 mm wafer, averaged over placements. `formula` receives the calculation as text.
double dies_per_wafer(Area die, std::string* formula = nullptr);

/// Yield harvesting: the spare cores on a die, and the fraction of its area that all its cores take.
struct Harvest {
  std::int64_t spares = 0;
  double core_share = 0;
};

/// The fraction of dies that can be sold. Defects cluster, so their count is negative binomial, and (1 + area
/// x defects / c)^-c of the dies have none. A die is also good if all of its defects lie in cores, and there
/// is a spare for each. `formula` receives the defect-free term as text.
double die_yield(Area die, double defects_per_cm2, double clustering, Harvest harvest = {},
                 std::string* formula = nullptr);

}  // namespace tcosim::hardware
