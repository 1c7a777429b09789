#pragma once

#include <string>
#include <vector>

namespace tcosim {

struct Finished {
  bool has_succeeded = false;
  std::string out;
  std::string err;
};

/// Runs a program of the PATH with no shell, and out of the reach of the terminal's Ctrl-C. Throws
/// `std::system_error` if it cannot start.
Finished run_program(std::vector<std::string> words);

}  // namespace tcosim
