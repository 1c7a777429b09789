#pragma once

#include "tcosim/hardware/chip/machine.hpp"
#include "tcosim/hardware/chip/technology.hpp"

// The bottom-up model: a chip's area and power as a sum of blocks, before scaling to any published figure.

namespace tcosim::hardware {

enum class Block : std::uint8_t {
  Matrix,
  Vector,
  Scratchpad,
  Control,
  Network,
  OnChip,
  MemoryInterface,
  Links,
  Rest
};
constexpr auto names_of(Block /*unused*/) {
  return name_list("matrix units", "vector lanes and registers", "scratchpads", "core control",
                   "on-chip network", "shared memory", "memory interfaces", "links",
                   "host interface and the rest");
}

/// For readers, since "shared memory" means a core's scratchpad to those who know CUDA.
constexpr std::string_view describe(Block block) {
  return block == Block::OnChip ? "L2 or common memory" : name_of(block);
}

/// The DRAM that must be bought: enough whole stacks or devices for both capacity and bandwidth.
struct MemoryBill {
  double devices = 0;
  Bytes capacity;
};

struct BlockModel {
  MemoryBill memory;
  MemoryBill far;
  EnumArray<Block, Area> areas;
  Area area;
  /// The die edge (shoreline) that memory and link PHYs need, and the least die area that offers it and
  /// carries
  /// any stacked DRAM, capped at the reticle. Smaller dies are padded to that area with blank silicon.
  Length edge;
  Area least_area;
  /// The fraction of `area` that lies in cores, where a spare core can replace a defective one.
  double core_share = 0;
  Energies energy;
  Watts static_power;
  Watts tdp;
  VoltageCurve voltage;
};

/// The die edge available to memory and links. Dies stand in a row, and the edges between them are unusable.
Length edge_of(Area all, std::int64_t dies, const Technology::Limits& limits);

/// What `area.die_link` is stated for, and a chip has by default.
inline constexpr Bandwidth usual_die_link{5e12};

/// The most area that all of a chip's dies may have.
Area largest_area(const PhysicalDesign& physical, const Technology::Limits& limits);

/// Whether far memory lies behind a link to the host, and not on the chip's own interfaces.
inline bool is_on_host(const PhysicalDesign& physical, const MemoryDevice& far) {
  return physical.far_on_host || far.writes_a_day.has_value();
}

/// Peak dynamic power of the matrix units, in the element type that draws most; and of everything else.
Watts matrix_peak_power(const Architecture& chip, const Energies& energy);
Watts other_peak_power(const Architecture& chip, const Energies& energy);

BlockModel model_blocks(const Chip& chip, const Materials& materials);

}  // namespace tcosim::hardware
