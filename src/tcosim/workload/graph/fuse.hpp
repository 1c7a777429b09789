#pragma once

#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// Fuses a graph as a compiler would. The result has the same parameters and MACs, and no primitives.
///
/// Views are free, as is a transpose or a scaling that only matmuls read. Norms and attention that were
/// exported as primitives become their kernels. A matmul or convolution takes the bias, batch norm,
/// activation and residual that follow it into its epilogue. Other primitives fuse into elementwise chains.
///
/// Example: conv, affine, add, relu is one `conv` with `with_bias`, `with_residual` and `activation`.
/// Attention under a causal mask skips what that hides.
/// Not modelled: reading the attention mask, and recomputing a value to save memory traffic.
OperatorGraph fuse(const OperatorGraph& graph);

}  // namespace tcosim::workload
