#pragma once

#include <string>
#include <string_view>

namespace tcosim::app {

/// The footer of a command's `--help`, or of the program's if `command` is empty.
std::string examples_of(std::string_view command);

}  // namespace tcosim::app
