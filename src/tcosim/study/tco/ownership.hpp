#pragma once

#include "tcosim/study/tco/chip_cost.hpp"
#include "tcosim/study/tco/cost_lines.hpp"

namespace tcosim::study {

/// How a chip is used.
struct Usage {
  /// The chip's mean power while busy, without its host.
  Watts working_power;
  /// The fraction of the time for which the chip is busy.
  double utilisation = 1;
  /// The number of chips over which a built chip's NRE is amortised.
  double volume = 1;
  /// The expected total cost of respins.
  Dollars respins;
};

/// The usage to assume with no workload: the datacenter's usual load, and the chip's stated volume.
Usage usual_usage(const ChipCost& chip_cost, const Datacenter& datacenter);

/// What one chip costs to own, with its share of a host and a network: `tco = capex + years x yearly_opex`.
struct Ownership {
  BuildCost build;
  EnumArray<CapexLine, Dollars> capex_lines;
  EnumArray<OpexLine, Dollars> opex_lines;
  /// The up-front cost without NRE. It includes the network's full price, whatever the network's life.
  Dollars hardware;
  Dollars network;
  Watts tdp;
  Watts system_tdp;
  /// The fraction of the time that is paid for; below 1 only for a chip rented by the hour.
  double paid_share = 1;
  Watts idle_system_power;
  /// Averaged over busy and idle time.
  Watts mean_system_power;
  Dollars capex;
  Dollars yearly_opex;
  Dollars tco;
  /// CO2e over the chip's life.
  Grams embodied_carbon;
  Grams operating_carbon;
};

/// Allocates nothing unless `formulas` is given, so that a study can call it for each Monte Carlo sample.
Ownership cost_to_own(const ChipCost& chip_cost, const Datacenter& datacenter, const Usage& usage,
                      CostFormulas* formulas = nullptr);

/// The part of a chip's TCO that this much busy time accounts for, at the datacenter's usual utilisation.
inline Dollars cost_of_work(const Ownership& own, const Datacenter& datacenter, Seconds time) {
  return own.tco * (time / (datacenter.life() * datacenter.utilisation));
}

}  // namespace tcosim::study
