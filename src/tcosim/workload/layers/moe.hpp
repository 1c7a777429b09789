#pragma once

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {

/// A mixture of experts (MoE): a router sends each token to `top_k` of many MLPs, and perhaps to a shared
/// one.
struct Moe {
  std::int64_t experts = 0;
  std::int64_t top_k = 0;
  /// The intermediate size of each routed expert, and of the shared expert (0 if there is none).
  std::int64_t width = 0;
  std::int64_t shared_width = 0;
  bool is_gated = true;
  bool shared_is_weighted = false;
  bool shared_has_bias = false;
  /// Whether the routed experts and the router have biases.
  bool has_bias = false;
  /// The narrower width in which the routed experts work, and to which tokens are projected before they
  /// travel.
  std::optional<std::int64_t> latent_width;
  /// Whether the router, the routed experts and the shared one each have norms of their own, as in Gemma 4.
  bool norms_branches = false;
  QuantSchemes schemes;

  /// The parameters of the experts that a token does not choose.
  std::int64_t idle_parameters(std::int64_t model_width) const;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  RequestState state(const StateLengths& /*lengths*/, const Mesh& /*mesh*/) const { return {}; }
  std::vector<Matrix> matrices() const;
  bool splits_evenly(std::int64_t /*chips*/) const { return true; }
  std::string_view label() const { return "mixture"; }
  std::string summary() const;
  bool operator==(const Moe&) const = default;
};

/// What the busiest chip runs between a block's router and its shared expert. Tables of measured MoE layers
/// time this.
OperatorGraph routed_experts_alone(const Moe& moe, std::int64_t model_width, const Pass& pass,
                                   const Mesh& mesh);

}  // namespace tcosim::workload
