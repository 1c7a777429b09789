#pragma once

#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// The graph of one pass, with logical axes and not yet sharded.
OperatorGraph logical_graph(const Transformer& model, const Pass& pass);

/// The first part of that: the vision tower's work on the pass's images. Context-parallel ranks share them
/// out.
OperatorGraph tower_graph(const Transformer& model, const Pass& pass);

/// `logical_graph`, sharded: what the busiest chip of a mesh runs, for the layers of all pipeline stages.
OperatorGraph build_graph(const Transformer& model, const Pass& pass, const Mesh& plan = {});

/// A pass of one short sequence, for counting parameters: its graph has each of them exactly once.
Pass counting_pass(const Transformer& model);

}  // namespace tcosim::workload
