#pragma once

#include "tcosim/workload/layers/transformer.hpp"

// What the blocks of all kinds of attention share.

namespace tcosim::workload {

/// The logical axes of a block's heads.
struct Heads {
  Extent query;
  Extent kv;
};

/// Tensor-parallel chips split the heads, and each keeps as many query heads for each of its KV heads.
Heads add_head_axes(LayerBuilder& layers, std::int64_t heads, std::int64_t kv_heads);

bool heads_split_evenly(std::int64_t heads, std::int64_t kv_heads, std::int64_t chips);

/// Whether a group runs the decode kernel. A few new tokens, as when a draft is verified, run as more heads
/// of one.
bool is_decode(const Pass::Group& group);

/// Marks an operator as one whose time grows with the context.
Operator as_attention(Operator op);

/// Reads the queries, keys and values: in one fused kernel, or if the pass says so, in two matmuls around a
/// softmax.
OperatorGraph::Id add_attention(LayerBuilder& layers, const std::string& name, const AttentionShape& shape,
                                std::vector<OperatorGraph::Id> inputs);

struct OutputProjection {
  /// What the block's operators are named after.
  std::string block;
  Matrix matrix;
  Extent features;
  bool has_bias = false;
  /// Attention sinks, which are counted with it.
  Extent sinks;
};

/// Projects the heads' results back to the residual stream, and ends the block.
OperatorGraph::Id add_output(LayerBuilder& layers, const OutputProjection& output, OperatorGraph::Id seen,
                             OperatorGraph::Id stream);

}  // namespace tcosim::workload
