#pragma once

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {

/// Gated linear attention behind a short convolution. Its state has a fixed size, whatever the context.
struct LinearAttention {
  std::int64_t value_heads = 0;
  std::int64_t key_heads = 0;
  std::int64_t key_dim = 0;
  std::int64_t value_dim = 0;
  /// The length of the convolution.
  std::int64_t taps = 0;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  Value state(const StateLengths& lengths, const Mesh& mesh) const;
  std::vector<Matrix> matrices() const;
  bool splits_evenly(std::int64_t chips) const;
  std::string_view label() const { return "linear"; }
  std::string summary() const;
  bool operator==(const LinearAttention&) const = default;
};

}  // namespace tcosim::workload
