#pragma once

#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// Adds to an ONNX or YAML graph the logical axes that let `shard` split it over `chips` tensor-parallel
/// chips, as Megatron does.
///
/// A matmul or convolution with weights is split by output features (column-parallel). Elementwise operators,
/// attention and pooling then work on those slices, and the next matmul sums over them (row-parallel) and
/// ends in an all-reduce. Any other operator all-gathers its inputs and is replicated on every chip. An
/// embedding table is split by rows.
///
/// Example: up, GELU, down, norm becomes up / n, GELU / n, down / n, all-reduce, norm.
/// Not modelled: a transpose between two matmuls that moves the split axis away from the one that is summed.
OperatorGraph with_tensor_axes(const OperatorGraph& graph, std::int64_t chips);

}  // namespace tcosim::workload
