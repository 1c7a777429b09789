#pragma once

#include <cstdint>

#include "tcosim/support/base/units.hpp"

namespace tcosim::hardware {

/// In mm: a wafer of 300 less a rim of 5, and the gap between dies.
inline constexpr double usable_wafer_diameter = 290;
inline constexpr double wafer_scribe = 0.2;

/// Whole dies on a wafer, on average over placements.
double dies_per_wafer(Area die);

/// Spare cores on a die, and the share of its area that all its cores take.
struct Harvest {
  std::int64_t spares = 0;
  double core_share = 0;
};

/// The share of dies that can be sold. Defects cluster, so their count is negative binomial, and
/// (1 + area x defects / c)^-c of the dies have none. A die is also good if all of its defects lie in cores,
/// and there is a spare for each.
double die_yield(Area die, double defects_per_cm2, double clustering, Harvest harvest = {});

}  // namespace tcosim::hardware
