#pragma once

#include <functional>
#include <map>
#include <string>

#include "tcosim/ir/kernel.hpp"
#include "tcosim/program/program.hpp"

namespace tcosim {

/// Knobs that lowering adds: copies of each pipelined buffer, the warps of a SIMT block, and the blocks that
/// a systolic core works on at once.
inline constexpr std::string_view stages_knob = "stages";
inline constexpr std::string_view warps_knob = "warps";
inline constexpr std::string_view interleave_knob = "interleave";
inline constexpr std::array added_knobs{stages_knob, warps_knob, interleave_knob};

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
