#pragma once

#include <ostream>

namespace tcosim::app {

struct Console {
  std::ostream& out;
  std::ostream& err;
  bool err_is_terminal = false;
  bool out_is_terminal = false;
};

}  // namespace tcosim::app
