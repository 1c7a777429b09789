#pragma once

#include "tcosim/kernel/blocked/kernel.hpp"

namespace tcosim::kernel {

/// The type of an instruction's result, from its operands in `code`. Throws on a type or shape mismatch.
/// `one` is the id of the constant 1 in the kernel's expression pool.
TileType infer_type(const Kernel& kernel, const std::vector<TileInstruction>& code,
                    const TileInstruction& instruction, ExprId one);

/// Checks types, shapes, scopes, loop structure, and that no grid reads what it or a later one writes.
void verify(const Kernel& kernel);

}  // namespace tcosim::kernel
