#pragma once

#include "tcosim/study/tco/chip_cost.hpp"

namespace tcosim::study {

/// The most that a design may have; zeros for no limit.
struct Constraints {
  Area die_area;
  Watts tdp;
  Dollars build_cost;
  Dollars capex;

  /// Throws `Infeasible` if a chip breaks one.
  void check(const hardware::Silicon& silicon, const ChipCost& chip_cost, const Datacenter& datacenter) const;
};

Keys constraint_keys(Constraints& constraints);

}  // namespace tcosim::study
