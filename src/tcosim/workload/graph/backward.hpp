#pragma once

#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// The backward pass of a graph: the operators that compute its input and weight gradients, in reverse order.
/// Throws for an operator whose derivative is not known.
OperatorGraph backward_of(const OperatorGraph& forward);

/// One Adam update of `parameters` parameters.
Operator optimiser_step(double parameters);

}  // namespace tcosim::workload
