#pragma once

#include <string>

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::kernel {

/// Parses and verifies a `.tile` file.
Kernel parse_kernel(const SourceFile& file);

/// Text that parses back to the same kernel, one instruction a line.
std::string print_kernel(const Kernel& kernel);

std::string print_type(const Kernel& kernel, TypeName type);
std::string print_tile_type(const Kernel& kernel, const TileType& type);

}  // namespace tcosim::kernel
