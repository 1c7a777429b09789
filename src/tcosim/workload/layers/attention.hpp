#pragma once

#include "tcosim/workload/layers/attention_parts.hpp"
#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {

/// Whether queries and keys are normed, and then within each head or across all of them.
enum class QkNorm : std::uint8_t { None, EachHead, AllHeads };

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
  QkNorm qk_norm = QkNorm::None;
  bool has_gate = false;
  bool has_sinks = false;
  /// Whether one matrix makes both keys and values, which are still cached apart.
  bool keys_are_values = false;
  /// Whether it makes neither, and reads the KV cache of an earlier layer.
  bool shares_cache = false;
  QuantSchemes schemes;

  /// The queries, keys and values as projected, and after their norms and RoPE.
  struct Projected {
    OperatorGraph::Id plain;
    OperatorGraph::Id rotated;
  };
  // The three parts of `build`.
  Projected project(LayerBuilder& layers, const Heads& own, OperatorGraph::Id stream) const;
  OperatorGraph::Id attend(LayerBuilder& layers, const Heads& own, const Projected& made) const;
  OperatorGraph::Id finish(LayerBuilder& layers, const Heads& own, OperatorGraph::Id seen,
                           OperatorGraph::Id stream) const;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  RequestState state(const StateLengths& lengths, const Mesh& mesh) const;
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
  RequestState state(const StateLengths& lengths, const Mesh& mesh) const;
  std::vector<Matrix> matrices() const;
  bool splits_evenly(std::int64_t chips) const;
  std::string_view label() const { return "cross"; }
  std::string summary() const;
  bool operator==(const CrossAttention&) const = default;
};

}  // namespace tcosim::workload
