#include <fmt/format.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/setting_notes.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/support/base/formula.hpp"

namespace tcosim::app {
namespace {

/// The formula that scales a published figure to this design; empty if it was not scaled.
template <class Figure>
std::string anchoring(std::optional<Figure> published, const hardware::Modelled<Figure>& modelled) {
  if (!published || modelled.anchor == modelled.own) return "";
  const AsWords f;
  return (f(*published, "published") * f(modelled.own, "from its blocks") /
          f(modelled.anchor, "from the published chip's"))
      .text;
}

std::string area_formula(const study::ChipCost& chip_cost, const study::BuildCost& build) {
  if (build.die_area <= build.used_area)
    return anchoring(chip_cost.chip.physical.die_area, chip_cost.parts.area);
  const AsWords f;
  return (f(build.used_area, "mm2 of blocks") +
          f(build.die_area - build.used_area, "left blank to give memory and links their edge"))
      .text;
}

double yield_with(std::int64_t spares, const study::BillOfMaterials& parts, const study::BuildCost& build) {
  return hardware::die_yield(build.used_area / parts.dies, parts.materials.process.defects_per_cm2,
                             parts.materials.technology.price.clustering, {spares, parts.harvest.core_share});
}

/// Writes the yield as a sum with one term for each number of defects, until the terms are negligible.
std::string harvest_formula(const study::BillOfMaterials& parts, const study::BuildCost& build) {
  const auto yield = [&](std::int64_t spares) { return yield_with(spares, parts, build); };
  std::string text = AsWords{}(yield(0), "with none").text;
  for (std::int64_t count = 1; count <= parts.harvest.spares && yield(count) - yield(count - 1) > 2e-5;
       ++count)
    text += fmt::format(" + {:.5f}", yield(count) - yield(count - 1));
  return text + " with one or more, all in cores";
}

class CostWriter {
 public:
  explicit CostWriter(const study::CostSheet& sheet)
      : datacenter_(sheet.datacenter),
        silicon_(sheet.silicon),
        chip_cost_(sheet.chip_cost),
        chip_(chip_cost_.chip),
        usage_(sheet.usage),
        own_(sheet.own),
        formulas_(sheet.formulas) {}

  Report write() {
    const Dollars hourly = study::cost_of_work(own_, datacenter_, one_hour);
    report_.fields = {{"chip", chip_.name},
                      {"payment", std::string(name_of(chip_.commercial.payment()))},
                      {"bought", chip_.commercial.payment() == hardware::Payment::Bought},
                      {"die_area_mm2", silicon_.die_area.value},
                      {"modelled_die_area_mm2", silicon_.blocks.area.value},
                      {"yield", own_.build.yield},
                      {"build_cost_usd", own_.build.total().value},
                      {"tdp_w", own_.tdp.value},
                      {"modelled_tdp_w", silicon_.modelled_tdp.own.value},
                      {"mean_power_w", usage_.working_power.value},
                      {"peak_power_w", silicon_.peak_power().value},
                      {"system_tdp_w", own_.system_tdp.value},
                      {"cooling", std::string(cooling())},
                      {"years", datacenter_.years},
                      {"capex_usd", own_.capex.value},
                      {"opex_usd_per_year", own_.yearly_opex.value},
                      {"tco_usd", own_.tco.value},
                      {"usd_per_working_hour", hourly.value},
                      {"embodied_co2e_kg", own_.embodied_carbon.value / 1e3},
                      {"operating_co2e_kg", own_.operating_carbon.value / 1e3},
                      {"validated", false}};
    std::string heading = fmt::format("{}, {}", chip_.name, name_of(chip_.commercial.payment()));
    if (chip_.commercial.payment() == hardware::Payment::Built)
      heading += fmt::format(" at a volume of {}", with_commas(usage_.volume));
    heading += fmt::format(": ${} for each hour of work, at {:g}% utilisation", readable(hourly.value),
                           100 * datacenter_.utilisation);
    report_.text = paragraph(heading);
    for (const std::string& part : {money(), figures(), power(), areas()}) report_.text += "\n" + part;
    return std::move(report_);
  }

 private:
  enum List : std::uint8_t { Capex, Opex, Build, Figures, Blocks };

  std::string_view cooling() const { return own_.tdp > datacenter_.cooling.air ? "liquid" : "air"; }

  std::string money() {
    TextTable table({"", ">USD", ">of TCO", "formula"});
    const auto add = [&](const std::string& name, Dollars amount, double times, const std::string& formula) {
      const std::string share = times > 0 ? fmt::format("{:.0f}%", 100 * (amount * times / own_.tco)) : "";
      table.add({name, with_commas(amount.value), share, formula});
    };
    const auto add_line = [&](List list, std::string_view name, Dollars amount, double times,
                              const std::string& formula) {
      if (amount.value == 0) return;
      report_.lists[list].rows.push_back({{"name", std::string(name)},
                                          {list == Opex ? "usd_per_year" : "usd", amount.value},
                                          {"formula", formula}});
      report_.csv_fields.push_back({fmt::format("{}.{}", report_.lists[list].name, name), amount.value});
      // A built chip's build costs are already in the table, as lines of its CapEx.
      if (list != Build || chip_.commercial.payment() != hardware::Payment::Built)
        add(fmt::format("  {}", name), amount, times, formula);
    };
    add("CapEx", own_.capex, 1, "");
    for (const study::CapexLine line : values_of<study::CapexLine>())
      add_line(Capex, name_of(line), own_.capex_lines[line], 1, formulas_.capex[line]);
    add("OpEx, each year", own_.yearly_opex, datacenter_.years, "");
    for (const study::OpexLine line : values_of<study::OpexLine>())
      add_line(Opex, name_of(line), own_.opex_lines[line], datacenter_.years, formulas_.opex[line]);
    add("TCO", own_.tco, 1, fmt::format("CapEx + {:g} years x OpEx", datacenter_.years));

    const study::BuildCost& build = own_.build;
    if (chip_.commercial.payment() != hardware::Payment::Built) {
      table.add({"", "", "", ""});
      add("Its cost to make", build.total(), 0, "");
    }
    using enum study::CapexLine;
    for (const auto& [line, amount] : {std::pair{Die, build.die},
                                       {Memory, build.memory},
                                       {Package, build.package},
                                       {Scrap, build.scrap},
                                       {Test, build.test}})
      add_line(Build, name_of(line), amount, 0, formulas_.capex[line]);
    return table.fitted();
  }

  /// The intermediate figures behind the cost lines, and carbon.
  std::string figures() {
    TextTable table({"", ">", ""});
    const auto add = [&](const std::string& name, double value, const std::string& formula) {
      report_.lists[Figures].rows.push_back({{"name", name}, {"value", value}, {"formula", formula}});
      table.add({replace_all(name, "rating in", "TDP in"), readable(value), formula});
    };
    if (const std::string formula = area_formula(chip_cost_, own_.build); !formula.empty())
      add("area in mm2", silicon_.die_area.value, formula);
    if (const std::string formula = anchoring(chip_.physical.tdp, chip_cost_.modelled_tdp); !formula.empty())
      add("rating in W", own_.tdp.value, formula);
    add("dies on a wafer", own_.build.dies_per_wafer, formulas_.dies_per_wafer);
    add("share with no defect", yield_with(0, chip_cost_.parts, own_.build), formulas_.perfect_yield);
    if (chip_cost_.parts.harvest.spares > 0)
      add("yield, with spare cores", own_.build.yield, harvest_formula(chip_cost_.parts, own_.build));
    add("mean W with its host", own_.mean_system_power.value, formulas_.mean_system_power);
    add("embodied kg CO2e", own_.embodied_carbon.value / 1e3, formulas_.embodied_carbon);
    add("operating kg CO2e", own_.operating_carbon.value / 1e3, formulas_.operating_carbon);
    return table.fitted();
  }

  std::string power() const {
    TextTable table({"", ""});
    table.add({"die", fmt::format("{} x {} mm2 at {}", chip_.physical.dies,
                                  readable(silicon_.one_die().value), chip_.physical.process.name)});
    const auto bill = [](const hardware::MemoryBill& memory, const Reference& type) {
      return fmt::format("{:.0f} x {}, {} in all", memory.devices, type.name, to_string(memory.capacity));
    };
    table.add({"memory", chip_.memory.has_dram()
                             ? bill(silicon_.blocks.memory, chip_.physical.dram_type)
                             : to_string(chip_.memory.on_chip().size) + " of SRAM, and no DRAM"});
    if (chip_.memory.has_far_memory())
      table.add({"far memory", bill(silicon_.blocks.far, chip_.physical.far_type)});
    table.add({"TDP", fmt::format("{} W, cooled by {}; {} W with its share of the host",
                                  readable(own_.tdp.value), cooling(), readable(own_.system_tdp.value))});
    table.add(
        {"mean power", fmt::format("{} W while it works, assumed to be {:g}% of its TDP",
                                   readable(usage_.working_power.value), 100 * datacenter_.mean_power)});
    table.add({"peak power", fmt::format("{} W if every unit worked at once, and the clock did not fall",
                                         readable(silicon_.peak_power().value))});
    return table.fitted();
  }

  std::string areas() {
    TextTable table({"", ">mm2"});
    table.add({"Sum of blocks", readable(silicon_.blocks.area.value)});
    for (const hardware::Block block : values_of<hardware::Block>()) {
      const double area = silicon_.blocks.areas[block].value;
      table.add({fmt::format("  {}", describe(block)), fmt::format("{:.1f}", area)});
      report_.lists[Blocks].rows.push_back(
          {{"name", std::string(name_of(block))}, {"modelled_area_mm2", area}});
    }
    return table.fitted();
  }

  const study::Datacenter& datacenter_;
  const hardware::Silicon& silicon_;
  const study::ChipCost& chip_cost_;
  const hardware::Chip& chip_;
  const study::Usage& usage_;
  const study::Ownership& own_;
  const study::CostFormulas& formulas_;
  Report report_{.kind = "cost",
                 .lists = {{"capex"}, {"opex"}, {"build"}, {"figures"}, {"blocks"}},
                 .notes = {cost_note()}};
};

}  // namespace

Report cost_report(const study::CostSheet& sheet) {
  Report report = CostWriter(sheet).write();
  std::ranges::copy(idle_settings(sheet.description), std::back_inserter(report.notes));
  std::ranges::copy(sheet.description.assumptions, std::back_inserter(report.notes));
  return report;
}

}  // namespace tcosim::app
