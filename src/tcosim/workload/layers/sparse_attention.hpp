#pragma once

#include <optional>
#include <string>

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {

/// Picks the `top_k` cached entries that each query attends to, by scores from a small cache of its own.
struct Indexer {
  std::int64_t heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t top_k = 0;
  /// Whether the layer has no indexer of its own, and takes an earlier layer's picks.
  bool is_shared = false;

  /// The elements that it caches for each entry.
  std::int64_t cached() const { return is_shared ? 0 : head_dim; }
  /// Adds the queries of its heads, from the layer's compressed query of `rank` elements.
  OperatorGraph::Id add_queries(LayerBuilder& layers, OperatorGraph::Id compressed, std::int64_t rank) const;
  std::string summary() const;
  bool operator==(const Indexer&) const = default;
};

/// A cache of rows that all heads share. The first `rank` elements of a row are its value.
struct SharedCache {
  std::int64_t rank = 0;
  std::int64_t rotary = 0;
  /// The tokens that make one entry; 0 if there is only the window.
  std::int64_t ratio = 1;
  /// The last tokens, which are also kept one by one.
  std::int64_t window = 0;
  /// With none, a query reads every entry.
  std::optional<Indexer> indexer;
};

/// Attention of a group's queries to their window and their picks, with the indexer's scan and its top-k. All
/// queries are timed as the group's mean one. Tensor-parallel chips each run the whole indexer.
OperatorGraph::Id add_sparse_attention(LayerBuilder& layers, const Pass::Group& group,
                                       const SharedCache& cache, const Extent& heads,
                                       OperatorGraph::Id queries, OperatorGraph::Id index_queries);

}  // namespace tcosim::workload
