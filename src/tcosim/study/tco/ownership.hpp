#pragma once

#include "tcosim/study/tco/chip_cost.hpp"
#include "tcosim/study/tco/cost_lines.hpp"

namespace tcosim::study {

/// How a chip is used.
struct Usage {
  /// The chip's own mean while it works.
  Watts working_power;
  /// The share of the time for which it does.
  double utilisation = 1;
  /// The chips that share a built one's NRE.
  double volume = 1;
  /// What respins are expected to cost in all.
  Dollars respins;
};

/// With no workload: the site's usual load, and the chip's stated volume.
Usage usual_usage(const ChipCost& chip_cost, const Datacenter& datacenter);

/// What one chip costs to own, with its share of a host and a network: `tco = capex + years x yearly_opex`.
struct Ownership {
  BuildCost build;
  EnumArray<CapexLine, Dollars> capex_lines;
  EnumArray<OpexLine, Dollars> opex_lines;
  /// What is paid for up front but for NRE, with the whole price of the network.
  Dollars hardware;
  Dollars network;
  Watts tdp;
  Watts system_tdp;
  /// The share of the time that is paid for; below 1 only if it is rented by the hour.
  double paid_share = 1;
  Watts idle_system_power;
  /// Over all the time, idle or not.
  Watts mean_system_power;
  Dollars capex;
  Dollars yearly_opex;
  Dollars tco;
  /// CO2e, over its life.
  Grams embodied_carbon;
  Grams operating_carbon;
};

/// Without `formulas` to fill in, it allocates nothing, so that a study can call it for each Monte Carlo
/// sample.
Ownership cost_to_own(const ChipCost& chip_cost, const Datacenter& datacenter, const Usage& usage,
                      CostFormulas* formulas = nullptr);

/// The part of a chip's TCO that falls on this much working time, at the datacenter's usual utilisation.
inline Dollars cost_of_work(const Ownership& own, const Datacenter& datacenter, Seconds time) {
  return own.tco * (time / (datacenter.life() * datacenter.utilisation));
}

}  // namespace tcosim::study
