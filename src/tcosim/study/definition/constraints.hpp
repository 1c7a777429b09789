#pragma once

#include "tcosim/study/tco/chip_cost.hpp"

namespace tcosim::study {

/// A study's upper limits on one chip's area, power and cost.
struct Constraints {
  std::optional<Area> die_area;
  std::optional<Watts> tdp;
  std::optional<Dollars> build_cost;
  std::optional<Dollars> capex;

  /// Returns the first limit that the chip exceeds, if any.
  std::optional<Infeasible> check(const hardware::Silicon& silicon, const ChipCost& chip_cost,
                                  const Datacenter& datacenter) const;
};

Keys constraint_keys(Constraints& constraints);

}  // namespace tcosim::study
