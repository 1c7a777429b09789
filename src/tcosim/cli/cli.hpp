#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace tcosim {

struct Console {
  std::ostream& out;
  std::ostream& err;
  bool err_is_terminal = false;
  bool out_is_terminal = false;
};

/// Runs the program with these words after its name, and returns its exit status.
int run_cli(std::vector<std::string> words, const Console& console);

}  // namespace tcosim
