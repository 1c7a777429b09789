#pragma once

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {

/// A dense MLP: two matrices around an activation, or three if it is gated, as SwiGLU is.
struct Mlp {
  std::int64_t width = 0;
  bool is_gated = true;
  bool has_bias = false;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  RequestState state(const StateLengths& /*lengths*/, const Mesh& /*mesh*/) const { return {}; }
  std::vector<Matrix> matrices() const;
  bool splits_evenly(std::int64_t /*chips*/) const { return true; }
  std::string_view label() const { return "dense"; }
  std::string summary() const;
  bool operator==(const Mlp&) const = default;
};

}  // namespace tcosim::workload
