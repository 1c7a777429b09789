#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tcosim/kernel/blocked/kernel.hpp"

namespace tcosim::kernel {

/// Dead-code analysis: marks the instructions on which some store depends.
std::vector<bool> find_needed(const std::vector<TileInstruction>& code);

/// The last load after position `start` from which these values are computed. Nothing if there is none, or if
/// they also depend on a carry after `start`, so that they cannot be worked out ahead of the loop's body.
std::optional<int> last_load_behind(const std::vector<TileInstruction>& code, std::span<const Operand> values,
                                    int start);

/// Loop-invariant code motion, for rows, columns and scalars of integers: the positions and masks that a
/// compiler keeps in registers. Whole tiles stay where they are.
void hoist_invariants(const Expressions& pool, std::vector<TileInstruction>& code);

/// Moves each `select` that only a loop yields to the end of its body. A sum that is stored and then cleared,
/// under one condition, so needs no second copy.
void sink_resets(std::vector<TileInstruction>& code);

}  // namespace tcosim::kernel
