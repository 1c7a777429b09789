#include "tcosim/hardware/silicon/silicon.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tcosim::hardware {

namespace {

BlockModel blocks_of(const std::shared_ptr<const Chip>& anchor, const Materials& design,
                     MaterialFiles& files) {
  return anchor ? model_blocks(*anchor, Materials(*anchor, design, files)) : BlockModel{};
}

/// The latency of an SRAM of `size`, given that one of size `timed` takes `stated` cycles. The difference is
/// wire delay: the request and the response each cross half of the SRAM's side.
double cycles_at_size(double stated, Bytes timed, Bytes size, Hertz clock, const Materials& materials) {
  const auto side = [&](Bytes bytes) {
    return Length{std::sqrt((materials.technology.area.sram * bytes * materials.process.sram_area).value)};
  };
  if (timed.value == 0) return stated;
  return std::max(stated / 2, stated + materials.technology.wire_delay * (side(size) - side(timed)) * clock);
}

}  // namespace

Silicon::Silicon(const ChipDescription& description)
    : physical(description.chip.physical),
      materials(description.chip, *description.material_files),
      blocks(model_blocks(description.chip, materials)) {
  const BlockModel for_area = blocks_of(description.area_anchor, materials, *description.material_files);
  modelled_area = {blocks.area, for_area.area};
  die_area = modelled_area.resolve(physical.die_area);
  if (blocks.area != for_area.area) die_area = std::max(die_area, blocks.least_area);

  // Area and TDP usually have the same anchor, whose model can then be reused.
  const Watts anchors_draw =
      description.tdp_anchor == description.area_anchor
          ? for_area.tdp
          : blocks_of(description.tdp_anchor, materials, *description.material_files).tdp;
  const Technology::Energy& usual = materials.technology.energy;
  const double over_blocks = usual.unmodelled * usual.rating[description.chip.compute.core.style()];
  modelled_tdp = {blocks.tdp * over_blocks, anchors_draw * over_blocks};
  const Watts tdp = modelled_tdp.resolve(physical.tdp);
  const double scale = description.tdp_anchor ? tdp / blocks.tdp : usual.unmodelled;
  const Energies& raw = blocks.energy;
  // If switching energy was measured, a high TDP is only a cap, and must not scale up the other energies.
  const bool is_known = physical.switching_energy.has_value();
  const double switching = physical.switching_energy.value_or(scale);
  const double rest = is_known ? std::min(scale, 1.0) : scale;
  const Watts static_power = blocks.static_power * physical.standing_power.value_or(rest);
  machine = {description.chip,
             {{},
              raw.lane_op * switching,
              raw.scratchpad * switching,
              raw.transfer * switching,
              raw.dram * physical.dram_energy.value_or(rest),
              raw.link * rest},
             static_power,
             static_power / std::max(1.0, physical.standing_power.value_or(1)),
             tdp,
             blocks.voltage};
  for (const ElementType type : values_of<ElementType>())
    machine.energy.mac[type] = raw.mac[type] * switching;

  Architecture& chip = machine.chip;
  chip.compute.core.sync_cycles =
      cycles_at_size(chip.compute.core.sync_cycles, description.scratchpad_size_anchor,
                     chip.compute.core.scratchpad.size, chip.compute.clock, materials);
  chip.memory.on_chip().latency_cycles =
      cycles_at_size(chip.memory.on_chip().latency_cycles, description.on_chip_size_anchor,
                     chip.memory.on_chip().size, chip.compute.clock, materials);
}

Watts Silicon::peak_power() const {
  return machine.static_power + matrix_peak_power(machine.chip, machine.energy) +
         other_peak_power(machine.chip, machine.energy);
}

std::optional<Infeasible> Silicon::violated_limit() const {
  const Architecture& chip = machine.chip;
  const Technology::Limits& limits = materials.technology.limits;
  if (die_area > limits.reticle * physical.dies)
    return Infeasible{Obstacle::Reticle,
                      fmt::format("its die of {:.0f} mm2 is over the reticle's {:.0f} mm2", one_die().value,
                                  limits.reticle.value),
                      one_die() / limits.reticle};
  if (chip.compute.clock > materials.process.top_clock)
    return Infeasible{
        Obstacle::Clock,
        fmt::format("its clock of {} is over the {} that {} reaches",
                    format_quantity(chip.compute.clock.value, "GHz"),
                    format_quantity(materials.process.top_clock.value, "GHz"), physical.process.name),
        chip.compute.clock / materials.process.top_clock};
  const double least_voltage = machine.voltage.least / machine.voltage.at(chip.compute.clock);
  if (const Watts standing = machine.static_power * (least_voltage * least_voltage); standing > machine.tdp)
    return Infeasible{
        Obstacle::Tdp,
        fmt::format("it draws {} with no work at its lowest voltage, over its TDP of {}",
                    format_quantity(standing.value, "W", 3), format_quantity(machine.tdp.value, "W", 3)),
        standing / machine.tdp};
  const Length needed = blocks.edge;
  const Length available = edge_of(die_area, physical.dies, limits);
  if (needed > available * (1 + 1e-12))
    return Infeasible{
        Obstacle::DieEdge,
        fmt::format("{:.0f} {} of {} and {} links need {:.0f} mm of die edge, but {:.0f} mm2 offer {:.0f} mm",
                    blocks.memory.devices, materials.memory.stacked ? "stacks" : "devices",
                    physical.dram_type.name, chip.network.scale_up().count, needed.value, die_area.value,
                    available.value),
        needed / available};
  if (const Area carried = package_area(die_area, blocks.memory, materials); carried > limits.package)
    return Infeasible{
        Obstacle::Package,
        fmt::format("its dies and stacks take {:.0f} mm2, over the {:.0f} mm2 of the largest package",
                    carried.value, limits.package.value),
        carried / limits.package};
  return std::nullopt;
}

Area package_area(Area dies, const MemoryBill& memory, const Materials& materials) {
  return dies + materials.technology.price.stack_footprint * (materials.memory.stacked ? memory.devices : 0);
}

}  // namespace tcosim::hardware
