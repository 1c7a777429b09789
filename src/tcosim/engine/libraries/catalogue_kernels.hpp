#pragma once

#include <string>

#include "tcosim/kernel/blocked/kernel.hpp"

namespace tcosim::engine {

/// A kernel of the catalogue's `kernels/`, which must exist. All are parsed at the first call.
const kernel::Kernel& catalogue_kernel(std::string_view name);

}  // namespace tcosim::engine
