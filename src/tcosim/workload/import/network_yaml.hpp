#pragma once

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/layers/model.hpp"

namespace tcosim::workload {

/// Reads a YAML model, which is a list of kernel calls, and fuses its graph. `axes` override the file's.
Model parse_network(const SourceFile& file, Axes& axes);

}  // namespace tcosim::workload
