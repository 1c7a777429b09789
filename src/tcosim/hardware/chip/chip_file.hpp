#pragma once

#include "tcosim/hardware/chip/description.hpp"

namespace tcosim::hardware {

/// Lines of YAML that set these keys of a chip. Paths of other files are absolute.
std::string print_settings(const Settings& settings);

/// A self-contained chip file: every base is inlined, except catalogue chips, which are named.
std::string print_layers(const ChipLayer& layer);

/// A chip file that inlines the file `base`, renames it, and applies `changes` from `print_settings`.
std::string derived_chip_file(const std::string& name, const std::string& changes, const std::string& base);

}  // namespace tcosim::hardware
