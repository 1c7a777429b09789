#pragma once

#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// The kernels that turn the gradient of a graph's result into those of its inputs and weights, last operator
/// first.  Throws for an operator whose derivative is not known.
OperatorGraph backward_of(const OperatorGraph& forward);

/// One step of Adam on so many parameters.
Operator optimiser_step(double parameters);

}  // namespace tcosim::workload
