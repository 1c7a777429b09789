#pragma once

#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// The graph as a compiler would run it, with the same parameters and MACs and no primitives.
///
/// Views cost nothing, nor does a transpose or a scaling that only products read. Norms and attention that
/// are spelt in small steps become their kernels. A product takes the bias, batch norm, activation and
/// residual that follow it, and what is left joins into chains.
///
/// Example: conv, affine, add, relu is one `conv` with `with_bias`, `with_residual` and `activation`.
/// Not modelled: reading attention's mask, skipping what it hides, and computing a value twice to save a trip
/// to memory.
OperatorGraph fuse(const OperatorGraph& graph);

}  // namespace tcosim::workload
