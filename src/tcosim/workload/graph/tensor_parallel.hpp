#pragma once

#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// Gives a graph from ONNX or YAML the logical axes by which `shard` splits it over `chips` tensor-parallel
/// chips, as Megatron splits a layer.
///
/// A matmul or convolution with weights is split by the features that it makes. Elementwise steps, attention
/// and pooling then work on those slices, and the next matmul sums over them and ends in an all-reduce. Any
/// other operator first gathers its inputs, and runs whole on every chip. A table is split by its rows.
///
/// Example: up, GELU, down, norm becomes up / n, GELU / n, down / n, all-reduce, norm.
/// Not modelled: a transpose between two matmuls that moves the split axis away from the one that is summed.
OperatorGraph with_tensor_axes(const OperatorGraph& graph, std::int64_t chips);

}  // namespace tcosim::workload
