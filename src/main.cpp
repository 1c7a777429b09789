#include <iostream>

#include <unistd.h>

#include "tcosim/app/cli/cli.hpp"

int main(int argc, char** argv) {
  return tcosim::app::run_cli({argv + 1, argv + argc},
                              {std::cout, std::cerr, isatty(STDERR_FILENO) != 0, isatty(STDOUT_FILENO) != 0});
}
