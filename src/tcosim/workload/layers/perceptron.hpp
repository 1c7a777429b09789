#pragma once

#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// Builds the matmuls of a dense MLP, of the routed experts or of the shared expert.
struct Perceptron {
  std::string prefix;
  bool is_gated;
  bool has_bias;
  Extent rows;
  Extent width;
  Matrix gate = Matrix::Gate;
  Matrix up = Matrix::Up;
  Matrix down = Matrix::Down;
  /// Whether `make` can gate in its epilogue.
  bool can_fuse_gating = false;
  /// The width of its input and its result, if that is not the model's.
  std::optional<std::int64_t> outer;

  /// `make` builds each matmul from its name, input width, output width and epilogue.
  template <class Make>
  OperatorGraph::Id add(LayerBuilder& layers, OperatorGraph::Id input, OperatorGraph::Id residual,
                        Make make) const {
    const Activation activation = layers.model.activation;
    const std::int64_t ends = outer.value_or(layers.model.width);
    // Training saves the activation's input for the backward pass, so it cannot fuse the activation.
    const bool is_fused = !layers.pass.trains &&
                          (!is_gated || (can_fuse_gating && layers.scheme_of(gate) == layers.scheme_of(up)));
    OperatorGraph::Id hidden = layers.add_fused(
        {{gate, is_gated ? width : 0}, {up, width}},
        [&](const Extent& to) {
          Operator op =
              make(prefix + (is_gated ? "gate_and_up" : "up"), ends, to,
                   Epilogue{has_bias, false, is_fused ? activation : Activation::None, is_fused && is_gated});
          op.widens = true;
          return op;
        },
        input);
    if (is_gated && !is_fused) {
      hidden = layers.add(gating(prefix + "gating", rows, width, activation), {hidden, hidden});
    } else if (!is_fused) {
      hidden = layers.add(elementwise(prefix + "activation", rows, width, 1, activation), {hidden});
    }
    return layers.add(
        down, make(prefix + "down", width, ends, Epilogue{has_bias, residual != OperatorGraph::outside}),
        {hidden, residual});
  }

  OperatorGraph::Id add_dense(LayerBuilder& layers, OperatorGraph::Id input,
                              OperatorGraph::Id residual) const {
    return add(layers, input, residual,
               [&](std::string name, const Extent& from, const Extent& to, Epilogue epilogue) {
                 return linear(std::move(name), rows, from, to, epilogue);
               });
  }
};

}  // namespace tcosim::workload
