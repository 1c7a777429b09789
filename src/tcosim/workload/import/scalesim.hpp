#pragma once

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/layers/model.hpp"

namespace tcosim::workload {

/// Reads a SCALE-Sim topology, by position: `name, M, N, K`, or `name, height, width, filter height, filter
/// width, channels, filters, stride`. Each layer is one operator, and none feeds another.
///
/// An output's height or width is ceil((input - filter) / stride) + 1, so the input is padded to fit the last
/// window. docs/scalesim.md has the details.
Model parse_topology(const SourceFile& file);

}  // namespace tcosim::workload
