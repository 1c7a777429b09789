#include "tcosim/workload/layers/mlp.hpp"

#include <fmt/format.h>

#include "tcosim/workload/layers/perceptron.hpp"

namespace tcosim::workload {

OperatorGraph::Id Mlp::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  const OperatorGraph::Id normed = layers.enter("mlp", stream, !layers.model.shares_norm);
  const Perceptron dense{"", is_gated, has_bias, layers.tokens, layers.graph.add_tensor_axis(width)};
  return layers.leave(
      "mlp", dense.add_dense(layers, normed, layers.adds_residual() ? stream : OperatorGraph::outside),
      stream);
}

std::vector<Matrix> Mlp::matrices() const {
  return is_gated ? std::vector{Matrix::Up, Matrix::Down, Matrix::Gate}
                  : std::vector{Matrix::Up, Matrix::Down};
}

std::string Mlp::summary() const {
  return fmt::format("{} MLP of {}", is_gated ? "a gated" : "an", with_commas(width));
}

}  // namespace tcosim::workload
