#pragma once

#include "tcosim/hardware/chip/architecture.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// Whether a core multiplies operands of a format with no decoding.
bool multiplies_as_it_is(const WeightFormat& format, const hardware::Core& core);

/// The number formats in which a model runs on one chip.
struct Numerics {
  ElementType activations = ElementType::Bf16;
  /// The input type of weight matmuls. If it is narrower than `activations`, inputs are quantised first.
  ElementType matmul_dtype = ElementType::Bf16;
  ElementType cache = ElementType::Bf16;
  /// Overrides the weight formats that the model file states.
  std::optional<WeightFormat> weights;
  /// Whether each code of under eight bits is stored in a byte.
  bool pads_weights = false;
  /// Whether each matmul takes the input type that the checkpoint gives it, in place of `matmul_dtype`.
  bool follows_checkpoint = false;
  /// Whether block-scaled weights for which it gives none take fp8 inputs, on matrix units that apply the
  /// scales.
  bool narrows_inputs = false;

  auto operator<=>(const Numerics&) const = default;

  /// How an operator's weights are stored.
  const WeightFormat& format_of(const Operator& op) const;
  /// The operator's weight bytes in one layer, so not multiplied by `count`.
  Bytes weight_bytes(const Operator& op) const;
  Bytes weight_bytes(const OperatorGraph& graph) const;

  /// Assigns each operator its types. A matmul whose weight format the chip cannot multiply natively becomes
  /// a dequantising matmul.
  void apply(OperatorGraph& graph, const hardware::Architecture& chip) const;
};

}  // namespace tcosim::workload
