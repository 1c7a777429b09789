#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "tcosim/app/files/console.hpp"

// The `app` group is the user interface. A command reads its flags, calls the groups below, and returns a
// `Report`, which is then printed as a table, CSV or JSON.
//
//   int status = run_cli({"cost", "--chip", "h100-sxm5", "--format", "json"}, {std::cout, std::cerr});
//
//   cli/     Flags, one function for each command, shell completion, and Slurm submission.
//   text/    Builds each command's `Report`, and formats it.
//   html/    The self-contained `report.html`: its data, and its scripts under web/.
//   files/   A sweep's result folder, atomic writes, and the guard against overwriting a user's work.
//   python/  The Python module: bindings for `api`, and for `run`, `cost` and `sweep`.

namespace tcosim::app {

/// Runs the program with these arguments, not including its name, and returns its exit status.
int run_cli(std::vector<std::string> words, const Console& console);

}  // namespace tcosim::app
