#pragma once

#include <ostream>

namespace tcosim {

struct Console {
  std::ostream& out;
  std::ostream& err;
  bool err_is_terminal = false;
  bool out_is_terminal = false;
};

}  // namespace tcosim
