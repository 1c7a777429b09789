#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::kernel {

/// The step of a tile side that is cut only if its whole extent does not fit.
inline constexpr std::int64_t whole_step = size_limit;

/// The choices that shape a program. Sizes and knobs are bound later.
struct Structure {
  ElementType dtype = ElementType::Bf16;
  /// Where these tensors start, and where all other inputs and outputs do.
  std::map<std::string, TensorPlacement> places;
  Placement placement = Placement::Dram;
  /// Products run on the vector lanes, even if there are matrix units.
  bool on_lanes = false;
  /// Whether a SIMT block that multiplies stays on its core and loads its next tile while it stores the last.
  /// By default it does if the matrix units run asynchronously.
  std::optional<bool> persistent;
  /// Whether `stages` counts the registers from which a SIMT warp multiplies as one, as Triton does.
  bool stage_in_registers = false;

  /// The type of a kernel's parameter `Out`, if that is not its own choice.
  std::optional<ElementType> result;
  /// What other kernels keep in the scratchpad meanwhile.
  std::int64_t kept_bytes = 0;

  auto operator<=>(const Structure&) const = default;
};

using PassObserver = std::function<void(std::string_view pass, const Program& program)>;

/// Runs the passes select, fuse, place, pipeline and tile. `observer` sees the program after each.
Feasible<Program> lower(const Kernel& kernel, const hardware::Architecture& chip, const Structure& structure,
                        const PassObserver& observer = {});

}  // namespace tcosim::kernel
