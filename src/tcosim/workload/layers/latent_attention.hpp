#pragma once

#include "tcosim/workload/layers/layer_builder.hpp"
#include "tcosim/workload/layers/sparse_attention.hpp"

namespace tcosim::workload {

/// Multi-head latent attention (MLA), which caches one compressed vector per token, shared by all heads.
struct LatentAttention {
  std::int64_t heads = 0;
  /// The dimensions of a key without RoPE, and with it.
  std::int64_t head_dim = 0;
  std::int64_t rotary_dim = 0;
  std::int64_t value_dim = 0;
  std::int64_t kv_rank = 0;
  /// None if queries are not compressed.
  std::optional<std::int64_t> query_rank;
  bool qkv_bias = false;
  bool output_bias = false;
  bool rotates = true;
  /// With an indexer, this is DeepSeek's sparse attention (DSA).
  std::optional<Indexer> indexer;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  RequestState state(const StateLengths& lengths, const Mesh& mesh) const;
  std::vector<Matrix> matrices() const;
  bool splits_evenly(std::int64_t chips) const { return heads % chips == 0; }
  std::string_view label() const {
    return !indexer ? "full" : indexer->is_shared ? "shared_index" : "sparse";
  }
  std::string summary() const;
  bool operator==(const LatentAttention&) const = default;
};

}  // namespace tcosim::workload
