#include "tcosim/hardware/silicon/chiplets.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::hardware {
namespace {

double mean_crossings(std::int64_t dies) { return (dies - 1.0 / dies) / 3; }

}  // namespace

Bandwidth most_between_dies(Area one_die, const Technology::Limits& limits) {
  return Bandwidth{1e12} * (Length{std::sqrt(one_die.value)} / limits.die_link_edge);
}

void charge_crossings(Machine& machine, const PhysicalDesign& physical, const Chip* anchor, Area one_die,
                      const Technology& technology) {
  Architecture& chip = machine.chip;
  OnChipMemory& shared = chip.memory.on_chip();
  Dram& dram = chip.memory.dram();
  const double crossings = mean_crossings(physical.dies);
  const double included = anchor != nullptr ? mean_crossings(anchor->physical.dies) : 0;
  const Seconds more = (physical.die_latency * crossings -
                        (anchor != nullptr ? anchor->physical.die_latency * included : Seconds{})) *
                       2;
  dram.latency = std::max(dram.latency / 2, dram.latency + more);
  shared.latency_cycles =
      std::max(shared.latency_cycles / 2, shared.latency_cycles + more * chip.compute.clock);
  machine.energy.transfer += technology.energy.die_link * std::max(0.0, crossings - included);
  // A real chip's own links are taken to keep up with its memories.
  if (physical.dies == 1 || (!physical.die_link && anchor != nullptr &&
                             anchor->physical.dies == physical.dies && !anchor->physical.die_link))
    return;

  const Bandwidth link =
      physical.die_link.value_or(std::min(usual_die_link, most_between_dies(one_die, technology.limits)));
  const double left = std::floor(physical.dies / 2.0) / physical.dies;
  const Bandwidth most = link / (left * (1 - left));
  dram.efficiency = std::min(dram.efficiency, most / dram.bandwidth);
  shared.bytes_per_cycle_per_core =
      std::min(shared.bytes_per_cycle_per_core,
               (most / chip.compute.clock).value / shared.efficiency / chip.compute.cores);
}

}  // namespace tcosim::hardware
