#pragma once

#include "tcosim/study/tco/chip_cost.hpp"

namespace tcosim::study {

/// The most that a design may have.
struct Constraints {
  std::optional<Area> die_area;
  std::optional<Watts> tdp;
  std::optional<Dollars> build_cost;
  std::optional<Dollars> capex;

  /// Names the first limit that a chip breaks.
  std::optional<Infeasible> check(const hardware::Silicon& silicon, const ChipCost& chip_cost,
                                  const Datacenter& datacenter) const;
};

Keys constraint_keys(Constraints& constraints);

}  // namespace tcosim::study
