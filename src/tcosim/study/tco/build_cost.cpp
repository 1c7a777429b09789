#include "tcosim/study/tco/build_cost.hpp"

#include <algorithm>

namespace tcosim::study {

Parts::Parts(const hardware::Chip& chip, hardware::Materials own, const hardware::BlockModel& blocks,
             Area anchors_area)
    : materials(std::move(own)),
      area{blocks.area, anchors_area},
      least_area(blocks.least_area),
      dies(chip.dies),
      harvest{chip.spare_cores / dies, blocks.core_share},
      memory(blocks.memory) {}

BuildCost build_cost(const Parts& parts, Area published) {
  const auto& [process, memory, technology] = parts.materials;
  const hardware::Technology::Prices& price = technology.price;
  BuildCost cost{.used_area = parts.area.resolve(published, technology.error.area)};
  cost.die_area = std::max(cost.used_area, parts.least_area);
  cost.carried = hardware::carried_area(cost.die_area, parts.memory, parts.materials);
  cost.dies_per_wafer = hardware::dies_per_wafer(cost.die_area / parts.dies);
  cost.yield = hardware::die_yield(cost.used_area / parts.dies, process.defects_per_cm2, price.clustering,
                                   parts.harvest);
  cost.die = process.wafer * parts.dies / (cost.dies_per_wafer * cost.yield);
  cost.memory = memory.price * parts.memory.capacity;
  cost.package =
      (parts.has_interposer() ? price.substrate + price.interposer : price.substrate) * cost.carried;
  const Dollars bonded = cost.die + cost.package + (memory.stacked ? cost.memory : Dollars{});
  cost.scrap = bonded * (std::pow(price.bond_yield, -parts.bonds()) - 1);
  cost.test = (cost.die + cost.package) * price.test;
  cost.carbon = process.carbon * cost.die_area / cost.yield + memory.carbon * parts.memory.capacity;
  return cost;
}

}  // namespace tcosim::study
