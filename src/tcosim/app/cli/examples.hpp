#pragma once

#include <string>
#include <string_view>

namespace tcosim::app {

/// The end of a command's `--help`; with no command, of the program's.
std::string examples_of(std::string_view command);

}  // namespace tcosim::app
