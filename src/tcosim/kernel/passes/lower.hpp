#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/kernel/lowered/compiler_rules.hpp"
#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::kernel {

/// A `Symbol::step` that means: tile this dimension only if its whole extent does not fit.
inline constexpr std::int64_t whole_step = size_limit;

/// The size that holds `LoweringOptions::kept_bytes`, in a program that has any.
inline constexpr std::string_view kept_size = "bytes_kept_on_core";

/// The compile-time options of lowering. Sizes and knobs stay symbolic, and are bound later.
struct LoweringOptions {
  ElementType dtype = ElementType::Bf16;
  /// Placements of tensors by name, and the default for all other inputs and outputs.
  std::map<std::string, TensorPlacement> places;
  Placement placement = Placement::Dram;
  /// Runs matmuls on the vector lanes, even if there are matrix units.
  bool on_lanes = false;
  /// Whether a SIMT matmul is a persistent kernel, whose block loads its next tile while it stores the last.
  /// The default is true if the tensor cores are asynchronous.
  std::optional<bool> persistent;
  /// Whether `stages` counts a SIMT warp's operand registers as one stage, as Triton's `num_stages` does.
  bool stage_in_registers = false;

  /// Override the kernel's type parameters `Out` and `Weight`.
  std::optional<ElementType> result;
  std::optional<ElementType> weight;
  /// Scratchpad bytes that other kernels' tensors occupy while this one runs.
  std::int64_t kept_bytes = 0;
  /// A cap on each SIMT thread's registers, as Triton's `maxnreg`; 0 for none.
  std::int64_t max_registers = 0;
  CompilerRules rules;

  auto operator<=>(const LoweringOptions&) const = default;
};

using PassObserver = std::function<void(std::string_view pass, const Program& program)>;

/// Lowers a kernel for a chip: runs select, fuse, place, pipeline and tile, and for a compiler hoist, restage
/// and confine. `observer` sees the program after each pass. Infeasible if the chip lacks a needed
/// instruction.
Feasible<Program> lower(const Kernel& kernel, const hardware::Architecture& chip,
                        const LoweringOptions& structure, const PassObserver& observer = {});

}  // namespace tcosim::kernel
