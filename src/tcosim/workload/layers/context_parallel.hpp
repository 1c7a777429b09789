#pragma once

#include "tcosim/workload/layers/attention_parts.hpp"

// Context parallelism in attention. With one rank, these add only the attention itself.

namespace tcosim::workload {

/// Builds the attention of one rank, from its shape and its inputs.
using Attend = std::function<OperatorGraph::Id(const AttentionShape&, std::vector<OperatorGraph::Id>)>;

/// Attention to whole sequences, of which this rank has a part of the tokens. Each rank has an early and a
/// late piece of a causal sequence, so all have the same work. `inputs` are the queries, keys and values.
/// With `latent`, ranks send rows of that width in place of keys and values.
OperatorGraph::Id add_split_prefill(LayerBuilder& layers, AttentionShape whole,
                                    std::vector<OperatorGraph::Id> inputs, const Attend& attend,
                                    std::optional<std::int64_t> latent = {});

/// Gathers all ranks' rows of a cache, for attention that may read any of them.
void add_cache_gather(LayerBuilder& layers, const ValueShape& whole);

/// Decode on a KV cache that is split along its sequence: every rank gathers all the queries, attends to its
/// own part of the cache, and sums its share of the results. The widths are those of one sequence's queries
/// and results.
OperatorGraph::Id add_split_decode(LayerBuilder& layers, std::int64_t sequences, const Extent& query_width,
                                   const Extent& result_width, OperatorGraph::Id queries,
                                   const std::function<OperatorGraph::Id(OperatorGraph::Id)>& attend);

}  // namespace tcosim::workload
