#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "tcosim/app/files/console.hpp"

namespace tcosim::app {

/// Runs the program with these words after its name, and returns its exit status.
int run_cli(std::vector<std::string> words, const Console& console);

}  // namespace tcosim::app
