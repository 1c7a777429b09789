#pragma once

#include "tcosim/workload/layers/layer_builder.hpp"

// Helpers shared by all attention blocks.

namespace tcosim::workload {

/// The logical axes of a block's heads.
struct Heads {
  Extent query;
  Extent kv;
};

/// Adds the axes that split heads over tensor-parallel chips. On each chip, the query heads are rounded up to
/// a multiple of the KV heads.
Heads add_head_axes(LayerBuilder& layers, std::int64_t heads, std::int64_t kv_heads);

bool heads_split_evenly(std::int64_t heads, std::int64_t kv_heads, std::int64_t chips);

/// Whether a group runs the decode kernel. A few new tokens, as when speculative decoding verifies a draft,
/// run as extra query heads of a single token.
bool is_decode(const Pass::Group& group);

/// Marks an operator as one whose time grows with the context.
Operator as_attention(Operator op);

/// Adds attention over `inputs` (queries, keys, values): one fused kernel, or two matmuls around a softmax if
/// `Pass::fuses_attention` is off.
OperatorGraph::Id add_attention(LayerBuilder& layers, const std::string& name, const AttentionShape& shape,
                                std::vector<OperatorGraph::Id> inputs);

struct OutputProjection {
  /// The prefix of the block's operator names.
  std::string block;
  Matrix matrix;
  Extent features;
  bool has_bias = false;
  /// The number of attention-sink parameters, which are counted with this projection.
  Extent sinks;
};

/// Projects the heads' results back to the residual stream, and ends the block.
OperatorGraph::Id add_output(LayerBuilder& layers, const OutputProjection& output, OperatorGraph::Id seen,
                             OperatorGraph::Id stream);

}  // namespace tcosim::workload
