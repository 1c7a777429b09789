#include "tcosim/hardware/silicon/silicon.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/hardware/chip/consistency.hpp"
#include "tcosim/hardware/silicon/chiplets.hpp"

namespace tcosim::hardware {

namespace {

const Chip& checked(const ChipDescription& description) {
  check_parts(description);
  return description.chip;
}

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

/// The on-chip memory of a chip with no DRAM takes the DRAM's place, as where every tensor lives.
void keep_tensors_on_chip(Architecture& chip) {
  OnChipMemory& shared = chip.memory.on_chip();
  chip.memory.dram() = {.size = shared.size,
                        .bandwidth = chip.home_bandwidth(),
                        .efficiency = shared.efficiency,
                        .latency = shared.latency_cycles / chip.compute.clock,
                        .is_sram = true};
  shared.size = {};
}

}  // namespace

Silicon::Silicon(const ChipDescription& description)
    : physical(checked(description).physical),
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
              raw.link * rest,
              raw.far * rest},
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
  if (!chip.memory.has_dram()) keep_tensors_on_chip(chip);
  charge_crossings(machine, physical, description.area_anchor.get(), one_die(), materials.technology);
  FarMemory& far = chip.memory.far();
  far.latency += materials.far.read_time;
  far.page = materials.far.page;
  if (const std::optional<double> writes = materials.far.writes_a_day)
    far.endurance = far.size * *writes / (one_hour * 24);

  NetworkTier& links = chip.network.scale_up();
  if (!links.radix && links.peak().value > 0)
    links.radix = std::llround(std::clamp<double>(
        std::floor(materials.technology.limits.switch_bandwidth / links.bandwidth), 4, usual_radix));
  if (Bandwidth& port = chip.network.scale_out().bandwidth;
      find_setting(description.settings, "network.bandwidth") == nullptr)
    port = port * materials.technology.share_for(tdp);
}

Watts Silicon::peak_power() const {
  return machine.static_power + matrix_peak_power(machine.chip, machine.energy) +
         other_peak_power(machine.chip, machine.energy);
}

Area package_area(Area dies, const MemoryBill& memory, const Materials& materials) {
  return dies + materials.technology.price.stack_footprint * (materials.memory.stacked ? memory.devices : 0);
}

}  // namespace tcosim::hardware
