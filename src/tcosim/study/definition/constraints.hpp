#pragma once

#include "tcosim/study/tco/chip_cost.hpp"

namespace tcosim {

/// The most that a design may have; zeros for no limit.
struct Constraints {
  Area die_area;
  Watts tdp;
  Dollars build_cost;
  Dollars capex;

  /// Throws `Infeasible` if a chip breaks one.
  void check(const Silicon& silicon, const Asset& asset, const Datacenter& datacenter) const;
};

Keys constraint_keys(Constraints& constraints);

}  // namespace tcosim
