// The physical limits that a chip may break.

#include <fmt/format.h>

#include "tcosim/hardware/silicon/chiplets.hpp"
#include "tcosim/hardware/silicon/silicon.hpp"

namespace tcosim::hardware {
namespace {

std::optional<Infeasible> check_area(const Silicon& silicon) {
  const PhysicalDesign& physical = silicon.physical;
  const Area largest = largest_area(physical, silicon.materials.technology.limits);
  if (silicon.die_area > largest)
    return Infeasible{
        Obstacle::Reticle,
        fmt::format("its die of {:.0f} mm2 is over the {}'s {:.0f} mm2", silicon.one_die().value,
                    physical.wafer_scale ? "wafer" : "reticle", largest.value / physical.dies),
        silicon.die_area / largest};
  if (const double defects = silicon.die_area.value / 100 * silicon.materials.process.defects_per_cm2;
      physical.wafer_scale && physical.spare_cores < std::floor(defects))
    return Infeasible{Obstacle::Yield,
                      fmt::format("its wafer has about {:.0f} defects, but only {} spare cores", defects,
                                  physical.spare_cores),
                      defects / (physical.spare_cores + 1)};
  return std::nullopt;
}

std::optional<Infeasible> check_clock_and_rating(const Silicon& silicon) {
  const Machine& machine = silicon.machine;
  const Architecture& chip = machine.chip;
  const Materials& materials = silicon.materials;
  const PhysicalDesign& physical = silicon.physical;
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
  return std::nullopt;
}

std::optional<Infeasible> check_edge_and_package(const Silicon& silicon) {
  const auto& [physical, materials, blocks, modelled_area, modelled_tdp, die_area, machine] = silicon;
  const Technology::Limits& limits = materials.technology.limits;
  const Length available = edge_of(die_area, physical.dies, limits);
  if (blocks.edge > available * (1 + 1e-12)) {
    std::string memories;
    if (blocks.memory.devices > 0)
      memories = fmt::format("{:.0f} {} of {} and ", blocks.memory.devices,
                             materials.memory.stacked ? "stacks" : "devices", physical.dram_type.name);
    if (blocks.far.devices > 0) memories += fmt::format("far memory of {} and ", physical.far_type.name);
    return Infeasible{Obstacle::DieEdge,
                      fmt::format("{}{} links need {:.0f} mm of die edge, but {:.0f} mm2 offer {:.0f} mm",
                                  memories, machine.chip.network.scale_up().count, blocks.edge.value,
                                  die_area.value, available.value),
                      blocks.edge / available};
  }
  if (const Bandwidth most = most_between_dies(silicon.one_die(), limits);
      physical.dies > 1 && physical.die_link && *physical.die_link > most)
    return Infeasible{Obstacle::DieEdge,
                      fmt::format("its dies of {:.0f} mm2 have edge for {} between them, not {}",
                                  silicon.one_die().value, format_quantity(most.value, "GB/s", 3),
                                  format_quantity(physical.die_link->value, "GB/s", 3)),
                      *physical.die_link / most};
  if (const Area carried = package_area(die_area, blocks.memory, materials);
      !physical.wafer_scale && carried > limits.package)
    return Infeasible{
        Obstacle::Package,
        fmt::format("its dies and stacks take {:.0f} mm2, over the {:.0f} mm2 of the largest package",
                    carried.value, limits.package.value),
        carried / limits.package};
  return std::nullopt;
}

std::optional<Infeasible> check_stacked_dram(const Silicon& silicon) {
  const MemoryDevice& memory = silicon.materials.memory;
  const Area area = silicon.die_area;
  if (silicon.materials.far.is_bonded() || memory.writes_a_day)
    return Infeasible{Obstacle::Package, memory.writes_a_day
                                             ? "flash would wear out as its first memory"
                                             : "only its first memory can be bonded onto the die"};
  if (const Area covered = memory.covers * silicon.blocks.memory.devices; covered > area * (1 + 1e-12))
    return Infeasible{Obstacle::Package,
                      fmt::format("{:.0f} devices of {} cover {:.0f} mm2, but its dies have {:.0f} mm2",
                                  silicon.blocks.memory.devices, silicon.physical.dram_type.name,
                                  covered.value, area.value),
                      covered / area};
  if (const Watts tdp = silicon.machine.tdp; memory.most_heat && tdp > *memory.most_heat * area)
    return Infeasible{
        Obstacle::Cooling,
        fmt::format("its TDP is {:.2f} W/mm2, but only {:.2f} W/mm2 can be cooled through {}",
                    (tdp / area).value, memory.most_heat->value, silicon.physical.dram_type.name),
        tdp / (*memory.most_heat * area)};
  return std::nullopt;
}

std::optional<Infeasible> check_host(const Silicon& silicon) {
  const std::int64_t chips = silicon.machine.chip.network.chips_per_host;
  const double devices = silicon.blocks.far.devices * chips;
  const std::int64_t most = silicon.materials.technology.limits.host_devices;
  if (!is_on_host(silicon.physical, silicon.materials.far) || devices <= most) return std::nullopt;
  return Infeasible{
      Obstacle::Memory,
      fmt::format("the far memory of {} chips takes {:.0f} devices of {}, but their host holds {}", chips,
                  devices, silicon.physical.far_type.name, most),
      devices / most};
}

std::optional<Infeasible> check_fabric(const Silicon& silicon) {
  const Network& network = silicon.machine.chip.network;
  const NetworkTier& links = network.scale_up();
  const Bandwidth most = silicon.materials.technology.limits.switch_bandwidth;
  if (const Bandwidth all = links.bandwidth * links.ports();
      links.topology == Topology::Switch && links.count > 0 && all > most * (1 + 1e-12))
    return Infeasible{
        Obstacle::Fabric,
        fmt::format("a switch of {} such links carries {}, over the {} of the largest", links.ports(),
                    format_quantity(all.value, "GB/s", 3), format_quantity(most.value, "GB/s", 3)),
        all / most};
  if (links.topology == Topology::Mesh && links.count == 1 && network.scale_up_domain() > 2)
    return Infeasible{
        Obstacle::Fabric,
        fmt::format("one link for each chip cannot join a mesh of {}", network.scale_up_domain()), 2};
  return std::nullopt;
}

}  // namespace

std::optional<Infeasible> Silicon::violated_limit() const {
  for (const auto check : {check_area, check_clock_and_rating, check_edge_and_package, check_stacked_dram,
                           check_host, check_fabric})
    if (std::optional<Infeasible> broken = check(*this)) return broken;
  return std::nullopt;
}

}  // namespace tcosim::hardware
