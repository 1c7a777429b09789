#pragma once

#include "tcosim/study/tco/chip_cost.hpp"

namespace tcosim::study {

enum class CapexLine : std::uint8_t {
  Price,
  Die,
  Memory,
  Package,
  Scrap,
  Test,
  Margin,
  Board,
  Liquid,
  Host,
  Network,
  Design,
  Masks,
  Software,
  Nre,
  Respin
};
constexpr auto names_of(CapexLine /*unused*/) {
  return name_list("price", "die", "memory", "package", "bonding losses", "assembly and test",
                   "partner's margin", "board", "liquid cooling", "share of host", "share of network",
                   "share of design", "share of masks", "share of software", "share of NRE",
                   "risk of a respin");
}

enum class OpexLine : std::uint8_t { Rent, Electricity, Facility, Provisioning, Staff, Upkeep, Capital };
constexpr auto names_of(OpexLine /*unused*/) {
  return name_list("rent", "electricity", "facility", "provisioning", "staff", "upkeep", "cost of capital");
}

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

/// It allocates nothing, so that a study can call it for each of its draws.
Ownership cost_to_own(const ChipCost& chip_cost, const Datacenter& datacenter, const Usage& usage);

}  // namespace tcosim::study
