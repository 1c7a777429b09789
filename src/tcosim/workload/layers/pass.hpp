#pragma once

#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// The graph of one pass, with logical axes and not yet sharded.
OperatorGraph logical_graph(const Transformer& model, const Pass& pass);

/// What the busiest chip of a mesh runs for all the layers.
OperatorGraph build_graph(const Transformer& model, const Pass& pass, const Mesh& plan = {});

/// A pass of one short sequence, whose graph has each parameter once.
Pass counting_pass(const Transformer& model);

}  // namespace tcosim::workload
