#pragma once

#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/hardware/silicon/wafer.hpp"
#include "tcosim/study/tco/cost_lines.hpp"

namespace tcosim::study {

/// All that the cost of making a chip depends on.
struct Parts {
  Parts(const hardware::Chip& chip, hardware::Materials own, const hardware::BlockModel& blocks,
        Area anchors_area);

  hardware::Materials materials;
  hardware::Modelled<Area> area;
  /// What gives its memory and links enough edge.
  Area least_area;
  std::int64_t dies;
  /// Of one die.
  hardware::Harvest harvest;
  hardware::MemoryBill memory;

  bool has_interposer() const { return materials.memory.stacked || dies > 1; }
  /// Dies and stacks, each of which may spoil the package as it is bonded.
  double bonds() const { return dies + (materials.memory.stacked ? memory.devices : 0); }
};

/// What making one chip costs, before anyone's margin.
struct BuildCost {
  /// Of all its dies, and of all that its package carries.
  Area die_area;
  Area carried;
  /// What is not blank, and so can be spoilt by a defect.
  Area used_area;
  double dies_per_wafer = 0;
  double yield = 0;
  Dollars die;
  Dollars memory;
  Dollars package;
  /// Good parts that are lost with a spoilt package.
  Dollars scrap;
  Dollars test;

  Dollars total() const { return die + memory + package + scrap + test; }
};

/// `published` is the area of the chip that anchors these parts, if one does.
BuildCost build_cost(const Parts& parts, std::optional<Area> published, CostFormulas* formulas = nullptr);

}  // namespace tcosim::study
