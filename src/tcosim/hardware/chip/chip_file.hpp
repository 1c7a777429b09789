#pragma once

#include "tcosim/hardware/chip/description.hpp"

namespace tcosim::hardware {

/// Lines of YAML that set these keys of a chip. Paths of other files are absolute.
std::string print_settings(const Settings& settings);

/// A chip's file that has all its layers in it, and names only the catalogue's chips.
std::string print_layers(const ChipLayer& layer);

/// A file that gives the chip of the file `base` a name, and makes the `changes` of `print_settings` to it.
std::string derived_chip_file(const std::string& name, const std::string& changes, const std::string& base);

}  // namespace tcosim::hardware
