#pragma once

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::kernel {

/// By the name's ending, or else by how the text starts.
bool is_triton_ir(const SourceFile& file);

/// Reads what Triton prints as `asm["ttir"]`. The kernel's sizes are the function's integer arguments, and
/// `grid_x`, `grid_y` and `grid_z`, which default to 1.
///
/// `arguments` go by name, or by position from 0.
/// What cannot be a size is taken out of `arguments` and built into the kernel: floats, which are otherwise
/// 1, and integers below 2, as Triton does with 1. The rest are left for `Signature::bind`. A trip count that
/// depends on data is refused unless `arguments` names its size: `trips`, then `trips_2`, and so on.
Kernel import_triton(const SourceFile& file, Settings& arguments);
Kernel import_triton(const SourceFile& file);

}  // namespace tcosim::kernel
