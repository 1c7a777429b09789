#pragma once

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {

/// Multi-head attention, or GQA if it has fewer KV heads. It caches a key and a value for each position.
struct Attention {
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  /// The sliding window, in tokens. If `is_chunked`, the chunk size: a token attends only within its chunk.
  std::optional<std::int64_t> window;
  bool is_chunked = false;
  bool rotates = true;
  /// The part of a head that RoPE rotates, if that is not all of it.
  std::optional<std::int64_t> rotary_dim;
  bool qkv_bias = false;
  bool output_bias = false;
  bool qk_norm = false;
  bool has_gate = false;
  bool has_sinks = false;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  Value state(const StateLengths& lengths, const Mesh& mesh) const;
  std::vector<Matrix> matrices() const;
  bool splits_evenly(std::int64_t chips) const;
  std::string_view label() const;
  std::string summary() const;
  bool operator==(const Attention&) const = default;
};

/// A decoder's attention to the encoder output, whose keys and values are computed once and cached.
struct CrossAttention {
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  bool output_bias = false;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  Value state(const StateLengths& lengths, const Mesh& mesh) const;
  std::vector<Matrix> matrices() const;
  bool splits_evenly(std::int64_t chips) const;
  std::string_view label() const { return "cross"; }
  std::string summary() const;
  bool operator==(const CrossAttention&) const = default;
};

}  // namespace tcosim::workload
