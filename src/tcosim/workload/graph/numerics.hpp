#pragma once

#include "tcosim/hardware/chip/architecture.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// The number formats in which a model runs on one chip.
struct Numerics {
  ElementType activations = ElementType::Bf16;
  /// Of products with weights. A narrower type than the activations' needs them quantised first.
  ElementType products = ElementType::Bf16;
  ElementType cache = ElementType::Bf16;
  /// In place of the formats that the model's file states.
  std::optional<WeightFormat> weights;
  /// Whether each code of under eight bits is stored in a byte.
  bool pads_weights = false;
  /// Whether each matmul takes the input type that the checkpoint gives it, in place of `products`.
  bool follows_checkpoint = false;

  auto operator<=>(const Numerics&) const = default;

  /// How an operator's weights are stored.
  const WeightFormat& format_of(const Operator& op) const;
  /// Of one of the like layers that it stands for.
  Bytes weight_bytes(const Operator& op) const;
  Bytes weight_bytes(const OperatorGraph& graph) const;

  /// Gives each operator its types, and each product whose weights the chip cannot multiply as they are, the
  /// kernel that decodes them.
  void apply(OperatorGraph& graph, const hardware::Architecture& chip) const;
};

}  // namespace tcosim::workload
