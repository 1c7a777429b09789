#pragma once

#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/hardware/silicon/wafer.hpp"
#include "tcosim/study/tco/cost_lines.hpp"

namespace tcosim::study {

/// Everything that a chip's manufacturing cost depends on.
struct BillOfMaterials {
  BillOfMaterials(const hardware::Chip& chip, hardware::Materials own, const hardware::BlockModel& blocks,
                  Area anchors_area);

  hardware::Materials materials;
  hardware::Modelled<Area> area;
  /// The smallest die area with enough edge for the memory and link interfaces.
  Area least_area;
  std::int64_t dies;
  /// The spare cores of one die.
  hardware::Harvest harvest;
  hardware::MemoryBill memory;
  /// Far memory: the part of the chip's own board, and what its host needs more.
  Bytes far_attached;
  Bytes far_on_host;
  bool is_wafer;

  bool has_interposer() const { return materials.memory.stacked || dies > 1; }
  /// The number of dies and memory stacks bonded to the package. Each bond may fail and scrap it.
  double bonds() const { return dies + (materials.memory.stacked ? memory.devices : 0); }
};

/// The manufacturing cost of one chip, before any margin.
struct BuildCost {
  /// The total area of the dies, and the area of everything on the package.
  Area die_area;
  Area carried;
  /// The die area that holds circuits. The rest is blank, so defects there are harmless.
  Area used_area;
  double dies_per_wafer = 0;
  double yield = 0;
  Dollars die;
  Dollars memory;
  Dollars package;
  /// The cost of good parts that are lost when bonding a package fails.
  Dollars scrap;
  Dollars test;

  Dollars total() const { return die + memory + package + scrap + test; }
};

/// `published` is the die area of the real chip that anchors the area model, if there is one.
BuildCost build_cost(const BillOfMaterials& parts, std::optional<Area> published,
                     CostFormulas* formulas = nullptr);

}  // namespace tcosim::study
