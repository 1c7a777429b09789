#pragma once

#include "tcosim/workload/layers/sparse_attention.hpp"

namespace tcosim::workload {

/// DeepSeek-V4's attention. One vector is both key and value for all heads. A query reads the last tokens one
/// by one, and the earlier ones as entries that each pool several: all of those, or what an indexer picks.
struct CompressedAttention {
  std::int64_t heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t rotary_dim = 0;
  std::int64_t query_rank = 0;
  /// The heads' results are projected in so many groups, each to `output_rank` elements.
  std::int64_t output_groups = 1;
  std::int64_t output_rank = 0;
  std::int64_t window = 0;
  /// The tokens that make one entry; 0 if there is only the window.
  std::int64_t ratio = 0;
  std::optional<Indexer> indexer;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  RequestState state(const StateLengths& lengths, const Mesh& mesh) const;
  std::vector<Matrix> matrices() const;
  bool splits_evenly(std::int64_t chips) const { return heads % chips == 0 && output_groups % chips == 0; }
  std::string_view label() const { return ratio == 0 ? "windowed" : indexer ? "sparse" : "compressed"; }
  std::string summary() const;
  bool operator==(const CompressedAttention&) const = default;
};

}  // namespace tcosim::workload
