#pragma once

#include <string>

#include "tcosim/workload/layers/layer_builder.hpp"

// Hyper-connections: `Transformer::streams` residual streams run side by side, as in DeepSeek-V4.

namespace tcosim::workload {

/// Sums a token's residual streams into one, with weights that a small matmul finds from them. With
/// `updates`, it also finds the weights of `add_stream_update`, which Sinkhorn's iteration normalises.
OperatorGraph::Id add_stream_mix(LayerBuilder& layers, const std::string& block, OperatorGraph::Id streams,
                                 bool updates);

/// Makes the new streams from the old ones and a block's result, in place of a residual add.
OperatorGraph::Id add_stream_update(LayerBuilder& layers, const std::string& block, OperatorGraph::Id result);

}  // namespace tcosim::workload
