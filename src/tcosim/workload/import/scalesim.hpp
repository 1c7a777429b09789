#pragma once

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/layers/model.hpp"

namespace tcosim::workload {

/// Reads a SCALE-Sim topology, by position: `name, M, N, K`, or `name, height, width, filter height, filter
/// width, channels, filters, stride`. Each layer is one operator, and none feeds another.
///
/// An output's side is ceil((input - filter) / stride) + 1, so an input grows to hold its last window.
/// docs/scalesim.md has the rest.
Model parse_topology(const SourceFile& file);

}  // namespace tcosim::workload
