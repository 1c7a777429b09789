#include "tcosim/app/text/cost_formulas.hpp"

#include <fmt/format.h>

namespace tcosim::app {
namespace {

constexpr Joules one_kwh = Watts{1000} * one_hour;
constexpr Bytes one_gib{0x1p30};
constexpr Bandwidth one_gbps{1e9};

std::string figure(double value) { return value >= 1e4 ? with_commas(value) : fmt::format("{:.5g}", value); }
std::string figure(std::int64_t value) { return with_commas(value); }
template <Dimension D>
std::string figure(Quantity<D> value) {
  return figure(value.value);
}

template <class... Values>
std::string say(std::string_view pattern, Values... values) {
  return fmt::format(fmt::runtime(pattern), figure(values)...);
}

template <class Figure>
std::string anchoring(Figure published, const hardware::Modelled<Figure>& modelled) {
  if (modelled.anchor.value == 0 || modelled.anchor == modelled.own) return "";
  return say("{} published x {} from its blocks / {} from the published chip's", published, modelled.own,
             modelled.anchor);
}

/// A term for each number of defects, for as long as they matter.
std::string harvesting(const study::Parts& parts, Area die) {
  const auto yield = [&](std::int64_t spares) {
    return hardware::die_yield(die, parts.materials.process.defects_per_cm2,
                               parts.materials.technology.price.clustering,
                               {spares, parts.harvest.core_share});
  };
  std::string text = say("{} with none", yield(0));
  for (std::int64_t count = 1; count <= parts.harvest.spares && yield(count) - yield(count - 1) > 2e-5;
       ++count)
    text += fmt::format(" + {:.5f}", yield(count) - yield(count - 1));
  return text + " with one or more, all in cores";
}

void add_making(const study::ChipCost& chip_cost, const study::Ownership& own, CostFormulas& text) {
  using enum study::CapexLine;
  const auto& [process, memory, technology] = chip_cost.parts.materials;
  const hardware::Technology::Prices& price = technology.price;
  const study::BuildCost& build = own.build;
  const Area die = build.used_area / chip_cost.parts.dies;
  const double pitch = std::sqrt(build.die_area.value / chip_cost.parts.dies) + hardware::wafer_scribe;
  text.dies_per_wafer = say("3.14159 x {0} mm x ({0} / (4 x {1} mm ^ 2) - 1 / (1.41421 x {1}))",
                            hardware::usable_wafer_diameter, pitch);
  text.perfect_yield = say("(1 + {0} cm2 x {1} defects/cm2 / {2}) ^ -{2}", die / 100, process.defects_per_cm2,
                           price.clustering);
  text.harvested_yield = harvesting(chip_cost.parts, die);
  text.die_area = anchoring(chip_cost.chip.die_area, chip_cost.parts.area);
  if (const Area used = build.used_area; build.die_area > used)
    text.die_area = say("{} mm2 of blocks + {} left blank to give memory and links their edge", used,
                        build.die_area - used);
  text.tdp = anchoring(chip_cost.chip.tdp, chip_cost.modelled_tdp);
  text.capex[Die] = say("{} USD a wafer / ({} dies x {} yield) x {} in a chip", process.wafer,
                        build.dies_per_wafer, build.yield, chip_cost.parts.dies);
  text.capex[Memory] =
      say("{} GiB x {} USD/GiB", chip_cost.parts.memory.capacity / one_gib, memory.price * one_gib);
  text.capex[Package] = chip_cost.parts.has_interposer()
                            ? say("{} mm2 x ({} substrate + {} interposer) USD/mm2", build.carried,
                                  price.substrate, price.interposer)
                            : say("{} mm2 x {} USD/mm2", build.carried, price.substrate);
  text.capex[Scrap] = say("{} USD of bonded parts x ({} yield ^ -{} bonds - 1)",
                          build.die + build.package + (memory.stacked ? build.memory : Dollars{}),
                          price.bond_yield, chip_cost.parts.bonds());
  text.capex[Test] = say("({} die + {} package) x {}", build.die, build.package, price.test);
  text.capex[Margin] = say("{0} USD to build x {1} / (1 - {1})", build.total(), price.margin);
  text.capex[Board] = say("{} USD + {} W x {} USD/W", price.board, own.tdp, price.board_power);
  text.embodied_carbon =
      say("{} mm2 x {} kg/mm2 / {} yield + {} GiB x {} kg/GiB + {} board + {} host / {} chips",
          build.die_area, process.carbon / 1e3, build.yield, chip_cost.parts.memory.capacity / one_gib,
          memory.carbon * one_gib / 1e3, technology.carbon.board / 1e3, technology.carbon.host / 1e3,
          chip_cost.chip.host.chips);
  if (own.paid_share < 1)
    text.embodied_carbon = "(" + text.embodied_carbon + say(") x {} of the time", own.paid_share);
}

std::string scaling(const study::ChipCost& chip_cost, const study::BuildCost& build) {
  if (!chip_cost.priced_parts) return "";
  return say(" x {} to build it / {} to build the chip of that price", build.total(),
             build.total() / chip_cost.price_scale(build));
}

void add_buying(const study::ChipCost& chip_cost, const study::Datacenter& datacenter,
                const study::Usage& usage, const study::Ownership& own, CostFormulas& text) {
  using enum study::CapexLine;
  const hardware::Chip& chip = chip_cost.chip;
  const hardware::Process& process = chip_cost.parts.materials.process;
  const hardware::Technology::Prices& price = chip_cost.technology().price;
  text.capex[Price] = say("{} USD", chip.price) + scaling(chip_cost, own.build);
  text.capex[Liquid] = say("{} W x {} USD/W", own.tdp, datacenter.cooling.price);
  text.capex[Host] = say("{} USD / {} chips", chip.host.price, chip.host.chips);
  std::string& network = text.capex[Network];
  network = say("{} GB/s of port x {} USD", chip.network.bandwidth / one_gbps, price.network * one_gbps);
  if (chip_cost.switch_tiers() > 0)
    network += say(" + {} GB/s of links x {} USD x {} tiers of switches", chip.links.peak() / one_gbps,
                   price.link_switch * one_gbps, std::int64_t{chip_cost.switch_tiers()});
  if (datacenter.network_life() != datacenter.years)
    network =
        "(" + network + say(") x {} years / {} that it lasts", datacenter.years, datacenter.network_life());
  for (const auto& [line, total] : {std::pair{Design, process.design},
                                    {Masks, process.masks},
                                    {Software, process.software},
                                    {Nre, chip.nre},
                                    {Respin, usage.respins}})
    text.capex[line] = say("{} USD / {} chips", total, usage.volume);
}

void add_running(const study::ChipCost& chip_cost, const study::Datacenter& datacenter,
                 const study::Usage& usage, const study::Ownership& own, CostFormulas& text) {
  using enum study::OpexLine;
  const double hours = one_year / one_hour;
  const Watts host = own.system_tdp - own.tdp;
  text.mean_system_power =
      say("{} W of chip + {} W of host x {}", usage.working_power, host, datacenter.mean_power);
  if (usage.utilisation < 1)
    text.mean_system_power = "(" + text.mean_system_power +
                             say(") x {} of the time + {} W when idle x {}", usage.utilisation,
                                 own.idle_system_power, own.paid_share - usage.utilisation);
  text.opex[Rent] =
      say("{} USD/h x {} h x {} of the time", chip_cost.chip.rent * one_hour, hours, own.paid_share) +
      scaling(chip_cost, own.build);
  const std::string energy = say("{} kW x {} h x {} PUE", own.mean_system_power / 1e3, hours, datacenter.pue);
  text.opex[Electricity] = energy + say(" x {} USD/kWh", datacenter.electricity * one_kwh);
  text.operating_carbon =
      energy + say(" x {} kg/kWh x {} years", datacenter.carbon * one_kwh / 1e3, datacenter.years);

  // Twelve payments a year, each of which is rate / 12 / (1 - (1 + rate / 12)^-months).
  const auto annuity = [&](double years) {
    return say("{0} / (1 - (1 + {0} / 12) ^ -{1} months)", datacenter.cost_of_capital, 12 * years);
  };
  text.opex[Facility] = say("{} W x {} USD/W", own.system_tdp, datacenter.facility.price) +
                        (datacenter.cost_of_capital > 0 ? " x " + annuity(datacenter.facility.years)
                                                        : say(" / {} years", datacenter.facility.years));
  text.opex[Provisioning] = say("{} W x {} USD/W", own.system_tdp, datacenter.provisioning * one_year);
  text.opex[Staff] = say("{} W x {} USD/W", own.system_tdp, datacenter.staff * one_year);
  text.opex[Upkeep] = say("{} USD of hardware x {}", own.hardware, datacenter.upkeep);
  const auto interest = [&](Dollars principal, double years) {
    return say("{} USD x (", principal) + annuity(years) + say(" - 1 / {})", years);
  };
  text.opex[Capital] =
      datacenter.network_life() == datacenter.years
          ? interest(own.capex, datacenter.years)
          : interest(own.capex - own.capex_lines[study::CapexLine::Network], datacenter.years) + " + " +
                interest(own.network, datacenter.network_life());
}

}  // namespace

CostFormulas::CostFormulas(const study::ChipCost& chip_cost, const study::Datacenter& datacenter,
                           const study::Usage& usage, const study::Ownership& own) {
  add_making(chip_cost, own, *this);
  add_buying(chip_cost, datacenter, usage, own, *this);
  add_running(chip_cost, datacenter, usage, own, *this);
}

}  // namespace tcosim::app
