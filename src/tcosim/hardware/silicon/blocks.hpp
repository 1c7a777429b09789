#pragma once

#include "tcosim/hardware/chip/machine.hpp"
#include "tcosim/hardware/chip/technology.hpp"

// A chip's area and power from its blocks alone, with no published figure.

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

/// The whole stacks or devices that give a chip both its capacity and its bandwidth.
struct MemoryBill {
  double devices;
  Bytes capacity;
};

struct BlockModel {
  MemoryBill memory;
  EnumArray<Block, Area> areas;
  Area area;
  /// What its memory and links take of the dies' edges, and the area that offers so much, up to the reticle.
  /// Blank silicon makes smaller dies up to that.
  Length edge;
  Area least_area;
  /// The share of it that belongs to cores, so that a spare can stand in for it.
  double core_share = 0;
  Energies energy;
  Watts idle_power;
  Watts tdp;
  VoltageCurve voltage;
};

/// For memory and links. Dies stand in a row, and the edges between them are taken.
Length edge_of(Area all, std::int64_t dies, const Technology::Limits& limits);

/// What the matrix units draw at their peak, in the type that takes most; and what all else does at its own.
Watts matrix_peak_power(const Architecture& chip, const Energies& energy);
Watts other_peak_power(const Architecture& chip, const Energies& energy);

BlockModel model_blocks(const Chip& chip, const Materials& materials);

}  // namespace tcosim::hardware
