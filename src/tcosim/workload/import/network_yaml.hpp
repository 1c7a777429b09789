#pragma once

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/layers/model.hpp"

namespace tcosim::workload {

/// Reads a model that is a list of calls of kernels, and fuses its graph. `axes` override the file's.
Model parse_network(const SourceFile& file, Axes& axes);

}  // namespace tcosim::workload
