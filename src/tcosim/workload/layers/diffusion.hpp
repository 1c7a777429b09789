#pragma once

#include "tcosim/workload/layers/attention.hpp"
#include "tcosim/workload/layers/mlp.hpp"

// The parts of a diffusion transformer that a language model lacks.

namespace tcosim::workload {

/// Adaptive norms: from the time step, once for each sample, the shifts, scales and gates of a layer's
/// blocks.
struct Modulation {
  /// The vectors of the model's width that it makes.
  std::int64_t vectors = 0;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  RequestState state(const StateLengths& /*lengths*/, const Mesh& /*mesh*/) const { return {}; }
  std::vector<Matrix> matrices() const { return {}; }
  bool splits_evenly(std::int64_t /*chips*/) const { return true; }
  std::string_view label() const { return "modulation"; }
  std::string summary() const;
  bool operator==(const Modulation&) const = default;
};

/// A layer in which text and image have separate weights, and meet only in attention (MMDiT).
struct JointBlock {
  Attention attention;
  Mlp mlp;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  RequestState state(const StateLengths& /*lengths*/, const Mesh& /*mesh*/) const { return {}; }
  std::vector<Matrix> matrices() const { return {}; }
  bool splits_evenly(std::int64_t chips) const { return attention.splits_evenly(chips); }
  std::string_view label() const { return "joint"; }
  std::string summary() const;
  bool operator==(const JointBlock&) const = default;
};

/// The work of a diffusion transformer before its layers: the embeddings of the latent, the text and the time
/// step. Returns the residual stream.
OperatorGraph::Id add_denoiser_inputs(LayerBuilder& layers);
/// The work after them, which gives the predicted noise.
void add_denoiser_output(LayerBuilder& layers, OperatorGraph::Id stream);

}  // namespace tcosim::workload
