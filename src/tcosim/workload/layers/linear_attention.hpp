#pragma once

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {

/// How a token changes a recurrent state. All three let it decay: Kimi's rule by channel, and the others by
/// head. The delta rules also take out what the state already holds for the token's key.
enum class Recurrence : std::uint8_t { Mamba2, GatedDelta, KimiDelta };

/// Linear attention or a state-space layer, behind a short convolution. Its state has a fixed size, whatever
/// the context. Mamba's groups are the key heads, and its state size is the length of a key.
struct LinearAttention {
  std::int64_t value_heads = 0;
  std::int64_t key_heads = 0;
  std::int64_t key_dim = 0;
  std::int64_t value_dim = 0;
  /// The length of the convolution.
  std::int64_t taps = 0;
  Recurrence rule = Recurrence::GatedDelta;
  bool has_bias = false;
  bool convolution_has_bias = false;
  ElementType state_type = ElementType::Fp32;
  QuantSchemes schemes;

  OperatorGraph::Id build(LayerBuilder& layers, OperatorGraph::Id stream) const;
  RequestState state(const StateLengths& lengths, const Mesh& mesh) const;
  std::vector<Matrix> matrices() const;
  bool splits_evenly(std::int64_t chips) const;
  std::string_view label() const { return rule == Recurrence::Mamba2 ? "mamba" : "linear"; }
  std::string summary() const;
  bool operator==(const LinearAttention&) const = default;
};

}  // namespace tcosim::workload
