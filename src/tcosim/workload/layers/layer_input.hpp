#pragma once

#include <string>

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {

/// Gemma's per-layer embeddings: each layer gates a short vector of the token's own, and adds its projection
/// to the residual stream. The vectors come from `Transformer::layer_inputs`.
struct LayerInput {
  std::int64_t width = 0;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  RequestState state(const StateLengths& /*lengths*/, const Mesh& /*mesh*/) const { return {}; }
  std::vector<Matrix> matrices() const { return {Matrix::InputGate, Matrix::InputUp}; }
  bool splits_evenly(std::int64_t /*chips*/) const { return true; }
  std::string_view label() const { return "input"; }
  std::string summary() const;
  bool operator==(const LayerInput&) const = default;
};

}  // namespace tcosim::workload
