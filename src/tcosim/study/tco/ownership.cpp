#include "tcosim/study/tco/ownership.hpp"

#include <numeric>

namespace tcosim {
namespace {

template <class Line>
Dollars sum(const EnumArray<Line, Dollars>& lines) {
  return std::accumulate(lines.values.begin(), lines.values.end(), Dollars{});
}

void add_power(const Asset& asset, const Datacenter& site, const Usage& usage, Ownership& own) {
  const Chip& chip = asset.chip;
  const Watts host = chip.host.power / chip.host.chips;
  own.tdp = asset.tdp();
  own.system_tdp = own.tdp + host;
  if (chip.payment() == Payment::Rented && !chip.rent_reserved) own.paid_share = usage.utilisation;
  const Watts working = usage.working_power + host * site.mean_power;
  own.idle_system_power = std::min(working, own.system_tdp * site.idle_power);
  own.mean_system_power =
      working * usage.utilisation + own.idle_system_power * (own.paid_share - usage.utilisation);
}

void add_hardware(const Asset& asset, const Datacenter& site, Ownership& own) {
  using enum CapexLine;
  const Chip& chip = asset.chip;
  const Technology::Prices& price = asset.technology().price;
  auto& lines = own.capex_lines;
  if (chip.payment() == Payment::Bought) {
    lines[Price] = chip.price * asset.price_scale(own.build);
  } else {
    lines[Die] = own.build.die;
    lines[Memory] = own.build.memory;
    lines[Package] = own.build.package;
    lines[Scrap] = own.build.scrap;
    lines[Test] = own.build.test;
    lines[Margin] = own.build.total() * (price.margin / (1 - price.margin));
    lines[Board] = price.board + price.board_power * own.tdp;
  }
  if (own.tdp > site.cooling.air) lines[Liquid] = site.cooling.price * own.tdp;
  lines[Host] = chip.host.price / chip.host.chips;
  own.network =
      price.network * chip.network.bandwidth + price.link_switch * chip.links.peak() * asset.switch_tiers();
  own.hardware = sum(lines) + own.network;
  lines[Network] = own.network * (site.years / site.network_life());
}

void add_nre(const Asset& asset, const Usage& usage, EnumArray<CapexLine, Dollars>& lines) {
  const Process& process = asset.parts.materials.process;
  lines[CapexLine::Respin] = usage.respins / usage.volume;
  lines[CapexLine::Nre] = asset.chip.nre / usage.volume;
  if (asset.chip.nre.value > 0) return;
  lines[CapexLine::Design] = process.design / usage.volume;
  lines[CapexLine::Masks] = process.masks / usage.volume;
  lines[CapexLine::Software] = process.software / usage.volume;
}

void add_running_costs(const Datacenter& site, Ownership& own) {
  using enum OpexLine;
  auto& lines = own.opex_lines;
  lines[Electricity] = site.electricity * (own.mean_system_power * one_year) * site.pue;
  lines[Facility] = site.facility.price * own.system_tdp * site.annuity(site.facility.years);
  lines[Provisioning] = site.provisioning * own.system_tdp * one_year;
  lines[Staff] = site.staff * own.system_tdp * one_year;
  lines[Upkeep] = own.hardware * site.upkeep;
  // CapEx writes the price off; the rest of each payment is interest.
  const auto interest = [&](double years) { return site.annuity(years) - 1 / years; };
  lines[Capital] = (own.capex - own.capex_lines[CapexLine::Network]) * interest(site.years) +
                   own.network * interest(site.network_life());
}

}  // namespace

Usage usual_usage(const Asset& asset, const Datacenter& datacenter) {
  return {asset.tdp() * datacenter.mean_power, datacenter.utilisation,
          static_cast<double>(asset.chip.volume)};
}

Ownership cost_to_own(const Asset& asset, const Datacenter& datacenter, const Usage& usage) {
  const Chip& chip = asset.chip;
  Ownership own{build_cost(asset.parts, chip.die_area)};
  add_power(asset, datacenter, usage, own);
  if (chip.payment() == Payment::Rented) {
    own.opex_lines[OpexLine::Rent] = chip.rent * one_year * (asset.price_scale(own.build) * own.paid_share);
  } else {
    add_hardware(asset, datacenter, own);
    if (chip.payment() == Payment::Built) add_nre(asset, usage, own.capex_lines);
    own.capex = sum(own.capex_lines);
    add_running_costs(datacenter, own);
  }
  own.yearly_opex = sum(own.opex_lines);
  own.tco = own.capex + own.yearly_opex * datacenter.years;

  const Technology::Carbon& carbon = asset.technology().carbon;
  own.embodied_carbon = (own.build.carbon + carbon.board + carbon.host / chip.host.chips) * own.paid_share;
  own.operating_carbon = datacenter.carbon * (own.mean_system_power * datacenter.life()) * datacenter.pue;
  return own;
}

}  // namespace tcosim
