#pragma once

#include "tcosim/kernel/blocked/kernel.hpp"

namespace tcosim::kernel {

/// The type of an instruction's result, from its operands in `code`. Throws if they do not suit it.
/// `one` is the constant 1 in the kernel's pool.
TileType infer_type(const Kernel& kernel, const std::vector<TileInstruction>& code,
                    const TileInstruction& instruction, ExprId one);

/// Checks types, shapes, scopes, loop structure, and that no grid reads what it or a later one writes.
void verify(const Kernel& kernel);

}  // namespace tcosim::kernel
