#pragma once

#include <string>
#include <vector>

#include "tcosim/base/units.hpp"
#include "tcosim/validate/kernel_table.hpp"

namespace tcosim {

struct Prediction {
  /// Both include the set-up's overhead.
  Seconds time;
  /// Peak arithmetic or peak DRAM bandwidth, whichever takes longer.
  Seconds roofline;
  /// Why the row cannot run; empty if it can.
  std::string note;
};

/// One prediction for each row, with the best schedule that keeps its pins. A chip or a set-up that is a path
/// starts from the table's folder.
std::vector<Prediction> predict(const KernelTable& table);

}  // namespace tcosim
