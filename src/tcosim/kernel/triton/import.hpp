#pragma once

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::kernel {

/// Recognises Triton IR by the file's extension, or else by how the text starts.
bool is_triton_ir(const SourceFile& file);

/// Reads what Triton prints as `asm["ttir"]`. The kernel's sizes are the function's integer arguments, and
/// `grid_x`, `grid_y` and `grid_z`, which default to 1.
///
/// `arguments` are matched by name, or by position from 0. Those that cannot be sizes are removed from the
/// list and specialised into the kernel: floats (1 by default), and integers below 2, as Triton does with 1.
/// The rest are left for `Signature::bind`. A pointer's value is the number of its elements. A data-dependent
/// trip count is refused unless `arguments` gives it a value, as `trips`, then `trips_2`, and so on.
Kernel import_triton(const SourceFile& file, Settings& arguments);
Kernel import_triton(const SourceFile& file);

}  // namespace tcosim::kernel
