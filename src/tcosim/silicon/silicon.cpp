#include "tcosim/silicon/silicon.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

namespace tcosim {

Silicon::Silicon(const ChipDescription& description)
    : materials(description.chip), blocks(model_blocks(description.chip, materials)), die_area(blocks.area) {
  if (const auto& anchor = description.area_anchor)
    die_area = anchor->die_area * (blocks.area / model_blocks(*anchor, Materials(*anchor)).area);
  double scale = 1;
  if (const auto& anchor = description.tdp_anchor)
    scale = anchor->tdp / model_blocks(*anchor, Materials(*anchor)).tdp;
  const Energies& raw = blocks.energy;
  // Where the cores' energy is known, a high rating is only a limit, and raises nothing else.
  const bool is_known = description.chip.switching_energy > 0;
  const double switching = is_known ? description.chip.switching_energy : scale;
  const double rest = is_known ? std::min(scale, 1.0) : scale;
  const auto or_rest = [&](double stated) { return stated > 0 ? stated : rest; };
  machine = {description.chip,
             {{},
              raw.lane_op * switching,
              raw.scratchpad * switching,
              raw.transfer * switching,
              raw.dram * or_rest(description.chip.dram_energy),
              raw.link * rest},
             blocks.idle_power * or_rest(description.chip.standing_power),
             blocks.tdp * scale,
             blocks.voltage};
  for (const ElementType type : values_of<ElementType>())
    machine.energy.mac[type] = raw.mac[type] * switching;
}

std::optional<std::string> Silicon::broken_limit() const {
  const Chip& chip = machine.chip;
  const Technology::Limits& limits = materials.technology.limits;
  if (one_die() > limits.reticle)
    return fmt::format("its die of {:.0f} mm2 is over the reticle's {:.0f} mm2", one_die().value,
                       limits.reticle.value);
  if (chip.clock > materials.process.top_clock)
    return fmt::format("its clock of {} is over the {} that {} reaches",
                       format_quantity(chip.clock.value, "GHz"),
                       format_quantity(materials.process.top_clock.value, "GHz"), chip.process.name);
  const Length needed =
      materials.memory.edge * blocks.memory.devices + limits.link_edge * link_terabytes(chip.links);
  // Dies stand in a row, and the edges between them are taken.
  const Length available{2 * (chip.dies + 1.0) * std::sqrt(one_die().value) * limits.usable_edge};
  if (needed > available)
    return fmt::format(
        "{:.0f} {} of {} and {} links need {:.0f} mm of die edge, but {:.0f} mm2 offer {:.0f} mm",
        blocks.memory.devices, materials.memory.stacked ? "stacks" : "devices", chip.dram.type.name,
        chip.links.count, needed.value, die_area.value, available.value);
  return std::nullopt;
}

double dies_per_wafer(Area die) {
  constexpr double usable_diameter = 300 - 2 * 5;
  constexpr double scribe = 0.2;
  const double pitch = std::sqrt(die.value) + scribe;
  return std::numbers::pi * usable_diameter *
         (usable_diameter / (4 * pitch * pitch) - 1 / (std::numbers::sqrt2 * pitch));
}

double die_yield(Area die, double defects_per_cm2, double clustering) {
  return std::pow(1 + die.value / 100 * defects_per_cm2 / clustering, -clustering);
}

}  // namespace tcosim
