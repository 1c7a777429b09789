#include <fmt/format.h>

#include "tcosim/report/notes.hpp"
#include "tcosim/report/reports.hpp"
#include "tcosim/report/text_table.hpp"

namespace tcosim {

Report cost_report(const Silicon& silicon, const Datacenter& datacenter, const Ownership& own) {
  const Chip& chip = silicon.machine.chip;
  const double hourly = own.tco.value / (datacenter.years * one_year.value / 3600);
  Report report{.kind = "cost", .lists = {{"capex"}, {"opex"}, {"blocks"}}, .notes = {cost_note()}};
  report.fields = {{"chip", chip.name},
                   {"bought", own.is_bought},
                   {"die_area_mm2", silicon.die_area.value},
                   {"modelled_die_area_mm2", silicon.blocks.area.value},
                   {"yield", own.build.yield},
                   {"build_cost_usd", own.build.total().value},
                   {"tdp_w", silicon.machine.tdp.value},
                   {"system_tdp_w", own.system_tdp.value},
                   {"years", datacenter.years},
                   {"capex_usd", own.capex.value},
                   {"opex_usd_per_year", own.yearly_opex.value},
                   {"tco_usd", own.tco.value}};

  TextTable money({"", ">USD", ">of TCO"});
  const auto add_money = [&](const std::string& name, Dollars amount, double times) {
    money.add({name, with_commas(amount.value), fmt::format("{:.0f}%", 100 * (amount * times / own.tco))});
  };
  add_money("CapEx", own.capex, 1);
  for (const auto& [name, amount] : own.capex_lines) {
    add_money(fmt::format("  {}", name), amount, 1);
    report.lists[0].rows.push_back({{"name", std::string(name)}, {"usd", amount.value}});
  }
  add_money("OpEx, each year", own.yearly_opex, datacenter.years);
  for (const auto& [name, amount] : own.opex_lines) {
    add_money(fmt::format("  {}", name), amount, datacenter.years);
    report.lists[1].rows.push_back({{"name", std::string(name)}, {"usd_per_year", amount.value}});
  }
  add_money(fmt::format("TCO over {:g} years", datacenter.years), own.tco, 1);

  TextTable areas({"", ">mm2"});
  areas.add({"Sum of blocks", readable(silicon.blocks.area.value)});
  for (const Block block : values_of<Block>()) {
    const double area = silicon.blocks.areas[block].value;
    areas.add({fmt::format("  {}", name_of(block)), fmt::format("{:.1f}", area)});
    report.lists[2].rows.push_back({{"name", std::string(name_of(block))}, {"modelled_area_mm2", area}});
  }

  TextTable parts({"", ""});
  parts.add({"die", fmt::format("{} x {} mm2 at {}; {:.0f} on a wafer, {:.0f}% without a defect", chip.dies,
                                readable(silicon.one_die().value), chip.process.name,
                                own.build.dies_per_wafer, 100 * own.build.yield)});
  parts.add({"memory", fmt::format("{:.0f} x {}, {} in all", silicon.blocks.memory.devices,
                                   chip.dram.type.name, to_string(silicon.blocks.memory.capacity))});
  parts.add({"build cost",
             fmt::format("${} for die, memory, package and test", with_commas(own.build.total().value))});
  parts.add({"power", fmt::format("rated {} W; with its share of the host {} W, and a mean of {} W",
                                  readable(silicon.machine.tdp.value), readable(own.system_tdp.value),
                                  readable(own.mean_system_power.value))});
  const std::string payment =
      own.is_bought ? "bought" : fmt::format("built, {} of them", with_commas(chip.volume));
  report.text = paragraph(fmt::format("{}, {}: ${} an hour to own", chip.name, payment, readable(hourly))) +
                "\n" + money.str() + "\n" + parts.str() + "\n" + areas.str();
  return report;
}

}  // namespace tcosim
