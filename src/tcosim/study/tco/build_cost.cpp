#include "tcosim/study/tco/build_cost.hpp"

#include <algorithm>

#include "tcosim/support/base/formula.hpp"

namespace tcosim::study {

BillOfMaterials::BillOfMaterials(const hardware::Chip& chip, hardware::Materials own,
                                 const hardware::BlockModel& blocks, Area anchors_area)
    : materials(std::move(own)),
      area{blocks.area, anchors_area},
      least_area(blocks.least_area),
      dies(chip.physical.dies),
      harvest{chip.physical.spare_cores / dies, blocks.core_share},
      memory(blocks.memory),
      is_wafer(chip.physical.wafer_scale) {
  (hardware::is_on_host(chip.physical, materials.far) ? far_on_host : far_attached) = blocks.far.capacity;
}

BuildCost build_cost(const BillOfMaterials& parts, std::optional<Area> published, CostFormulas* formulas) {
  const hardware::Process& process = parts.materials.process;
  const hardware::MemoryDevice& memory = parts.materials.memory;
  const hardware::Technology& technology = parts.materials.technology;
  const hardware::Technology::Prices& price = technology.price;
  const hardware::Technology::Errors& error = technology.error;
  BuildCost cost{.used_area = parts.area.resolve(
                     published, published ? error.area : error.unanchored_area.value_or(error.area))};
  cost.die_area = std::max(cost.used_area, parts.least_area);
  cost.carried = hardware::package_area(cost.die_area, parts.memory, parts.materials);
  cost.dies_per_wafer = hardware::dies_per_wafer(cost.die_area / parts.dies,
                                                 formula_text_for(formulas, &CostFormulas::dies_per_wafer));
  if (parts.is_wafer)
    cost.dies_per_wafer = evaluate_formula(formula_text_for(formulas, &CostFormulas::dies_per_wafer),
                                           [](auto f) { return f(1, "whole wafer"); });
  cost.yield = hardware::die_yield(cost.used_area / parts.dies, process.defects_per_cm2, price.clustering,
                                   parts.harvest, formula_text_for(formulas, &CostFormulas::perfect_yield));

  cost.die = evaluate_formula(formula_text_for(formulas, CapexLine::Die), [&](auto f) {
    return f(process.wafer, "USD a wafer") / (f(cost.dies_per_wafer, "dies") * f(cost.yield, "yield")) *
           f(parts.dies, "in a chip");
  });
  cost.memory = evaluate_formula(formula_text_for(formulas, CapexLine::Memory), [&](auto f) {
    auto first = f(parts.memory.capacity / one_gib, "GiB") * f(memory.price * one_gib, "USD/GiB");
    if (parts.far_attached.value == 0) return first;
    return first + f(parts.far_attached / one_gib, "GiB of far memory") *
                       f(parts.materials.far.price * one_gib, "USD/GiB");
  });
  cost.package = evaluate_formula(formula_text_for(formulas, CapexLine::Package), [&](auto f) {
    if (parts.is_wafer) return f(cost.carried, "mm2") * f(price.wafer_package, "USD/mm2");
    return f(cost.carried, "mm2") *
           (parts.has_interposer()
                ? f.bracket(f(price.substrate, "substrate") + f(price.interposer, "interposer"), "USD/mm2")
                : f(price.substrate, "USD/mm2"));
  });
  const Dollars bonded =
      cost.die + cost.package +
      (memory.stacked || memory.is_bonded() ? memory.price * parts.memory.capacity : Dollars{});
  cost.scrap = evaluate_formula(formula_text_for(formulas, CapexLine::Scrap), [&](auto f) {
    auto tries = power(f(price.bond_yield, "yield"), -f(parts.bonds(), "bonds"));
    if (memory.is_bonded())
      tries = tries * power(f(memory.bond_yield, "yield"), -f(parts.memory.devices, "devices on the die"));
    return f(bonded, "USD of bonded parts") * (tries - f(1));
  });
  cost.test = evaluate_formula(formula_text_for(formulas, CapexLine::Test), [&](auto f) {
    return (f(cost.die, "die") + f(cost.package, "package")) * f(price.test);
  });
  return cost;
}

}  // namespace tcosim::study
