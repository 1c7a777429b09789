#include "tcosim/study/tco/ownership.hpp"

#include <numeric>

namespace tcosim::study {
namespace {

template <class Line>
Dollars sum(const EnumArray<Line, Dollars>& lines) {
  return std::accumulate(lines.values.begin(), lines.values.end(), Dollars{});
}

void add_power(const ChipCost& chip_cost, const Datacenter& datacenter, const Usage& usage, Ownership& own) {
  const hardware::Chip& chip = chip_cost.chip;
  const Watts host = chip.host.power / chip.host.chips;
  own.tdp = chip_cost.tdp();
  own.system_tdp = own.tdp + host;
  if (chip.payment() == hardware::Payment::Rented && !chip.rent_reserved) own.paid_share = usage.utilisation;
  const Watts working = usage.working_power + host * datacenter.mean_power;
  own.idle_system_power = std::min(working, own.system_tdp * datacenter.idle_power);
  own.mean_system_power =
      working * usage.utilisation + own.idle_system_power * (own.paid_share - usage.utilisation);
}

void add_hardware(const ChipCost& chip_cost, const Datacenter& datacenter, Ownership& own) {
  using enum CapexLine;
  const hardware::Chip& chip = chip_cost.chip;
  const hardware::Technology::Prices& price = chip_cost.technology().price;
  auto& lines = own.capex_lines;
  if (chip.payment() == hardware::Payment::Bought) {
    lines[Price] = chip.price * chip_cost.price_scale(own.build);
  } else {
    lines[Die] = own.build.die;
    lines[Memory] = own.build.memory;
    lines[Package] = own.build.package;
    lines[Scrap] = own.build.scrap;
    lines[Test] = own.build.test;
    lines[Margin] = own.build.total() * (price.margin / (1 - price.margin));
    lines[Board] = price.board + price.board_power * own.tdp;
  }
  if (own.tdp > datacenter.cooling.air) lines[Liquid] = datacenter.cooling.price * own.tdp;
  lines[Host] = chip.host.price / chip.host.chips;
  own.network = price.network * chip.network.bandwidth +
                price.link_switch * chip.links.peak() * chip_cost.switch_tiers();
  own.hardware = sum(lines) + own.network;
  lines[Network] = own.network * (datacenter.years / datacenter.network_life());
}

void add_nre(const ChipCost& chip_cost, const Usage& usage, EnumArray<CapexLine, Dollars>& lines) {
  const hardware::Process& process = chip_cost.parts.materials.process;
  lines[CapexLine::Respin] = usage.respins / usage.volume;
  lines[CapexLine::Nre] = chip_cost.chip.nre / usage.volume;
  if (chip_cost.chip.nre.value > 0) return;
  lines[CapexLine::Design] = process.design / usage.volume;
  lines[CapexLine::Masks] = process.masks / usage.volume;
  lines[CapexLine::Software] = process.software / usage.volume;
}

void add_running_costs(const Datacenter& datacenter, Ownership& own) {
  using enum OpexLine;
  auto& lines = own.opex_lines;
  lines[Electricity] = datacenter.electricity * (own.mean_system_power * one_year) * datacenter.pue;
  lines[Facility] =
      datacenter.facility.price * own.system_tdp * datacenter.annuity(datacenter.facility.years);
  lines[Provisioning] = datacenter.provisioning * own.system_tdp * one_year;
  lines[Staff] = datacenter.staff * own.system_tdp * one_year;
  lines[Upkeep] = own.hardware * datacenter.upkeep;
  // CapEx writes the price off; the rest of each payment is interest.
  const auto interest = [&](double years) { return datacenter.annuity(years) - 1 / years; };
  lines[Capital] = (own.capex - own.capex_lines[CapexLine::Network]) * interest(datacenter.years) +
                   own.network * interest(datacenter.network_life());
}

}  // namespace

Usage usual_usage(const ChipCost& chip_cost, const Datacenter& datacenter) {
  return {chip_cost.tdp() * datacenter.mean_power, datacenter.utilisation,
          static_cast<double>(chip_cost.chip.volume)};
}

Ownership cost_to_own(const ChipCost& chip_cost, const Datacenter& datacenter, const Usage& usage) {
  const hardware::Chip& chip = chip_cost.chip;
  Ownership own{build_cost(chip_cost.parts, chip.die_area)};
  add_power(chip_cost, datacenter, usage, own);
  if (chip.payment() == hardware::Payment::Rented) {
    own.opex_lines[OpexLine::Rent] =
        chip.rent * one_year * (chip_cost.price_scale(own.build) * own.paid_share);
  } else {
    add_hardware(chip_cost, datacenter, own);
    if (chip.payment() == hardware::Payment::Built) add_nre(chip_cost, usage, own.capex_lines);
    own.capex = sum(own.capex_lines);
    add_running_costs(datacenter, own);
  }
  own.yearly_opex = sum(own.opex_lines);
  own.tco = own.capex + own.yearly_opex * datacenter.years;

  const hardware::Technology::Carbon& carbon = chip_cost.technology().carbon;
  own.embodied_carbon = (own.build.carbon + carbon.board + carbon.host / chip.host.chips) * own.paid_share;
  own.operating_carbon = datacenter.carbon * (own.mean_system_power * datacenter.life()) * datacenter.pue;
  return own;
}

}  // namespace tcosim::study
