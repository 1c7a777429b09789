#pragma once

#include <functional>
#include <map>
#include <string>

#include "tcosim/ir/kernel.hpp"
#include "tcosim/program/program.hpp"

namespace tcosim {

/// Knobs that lowering adds: copies of each pipelined buffer, and the warps of a SIMT block.
inline constexpr std::string_view stages_knob = "stages";
inline constexpr std::string_view warps_knob = "warps";

/// The choices that shape a program. Sizes and knobs are bound later.
struct Structure {
  ElementType dtype = ElementType::Bf16;
  /// Tensors that do not start in DRAM.
  std::map<std::string, Home> homes;

  bool operator<(const Structure& other) const {
    return std::tie(dtype, homes) < std::tie(other.dtype, other.homes);
  }
};

using PassObserver = std::function<void(std::string_view pass, const Program& program)>;

/// Runs the passes select, fuse, place, pipeline and tile. `observer` sees the program after each.
Program lower(const Kernel& kernel, const Chip& chip, const Structure& structure,
              const PassObserver& observer = {});

}  // namespace tcosim
