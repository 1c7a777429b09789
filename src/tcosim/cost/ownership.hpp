#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "tcosim/cost/datacenter.hpp"
#include "tcosim/silicon/silicon.hpp"

namespace tcosim {

struct CostLine {
  std::string_view name;
  Dollars amount;
};

/// What making one chip costs, before anyone's margin.
struct BuildCost {
  double dies_per_wafer;
  double yield;
  Dollars die;
  Dollars memory;
  Dollars package;
  Dollars test;

  Dollars total() const { return die + memory + package + test; }
};

BuildCost build_cost(const Silicon& silicon);

/// What one chip costs to own: `tco = capex + years x yearly_opex`.
struct Ownership {
  bool is_bought;
  BuildCost build;
  std::vector<CostLine> capex_lines;
  std::vector<CostLine> opex_lines;
  /// With the chip's share of its host.
  Watts system_tdp;
  Watts mean_system_power;
  Dollars capex;
  Dollars yearly_opex;
  Dollars tco;
};

/// Throws `Infeasible` if the chip cannot be built, and `InputError` if it is neither bought nor built.
void check_ownable(const ChipDescription& description, const Silicon& silicon);

/// `mean_power` is the chip's own under its workload; without one, the datacenter's usual share of the
/// rating.
Ownership cost_to_own(const ChipDescription& description, const Silicon& silicon,
                      const Datacenter& datacenter, std::optional<Watts> mean_power = {});

}  // namespace tcosim
