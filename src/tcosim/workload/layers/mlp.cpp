#include "tcosim/workload/layers/mlp.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/workload/graph/sharding.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {
namespace {

/// The busiest chip's share of an MoE block's work.
struct ExpertLoad {
  std::int64_t active_experts;
  std::int64_t tokens_each;

  std::int64_t rows() const { return active_experts * tokens_each; }
};

/// MoE load imbalance. Each token picks its experts at random, so a chip's counts are binomial. The largest
/// of p such counts lies about sqrt(2 ln p) - 0.6 standard deviations above their mean.
struct Routing {
  std::int64_t experts;
  std::int64_t top_k;
  /// The tokens of one tensor-parallel group.
  std::int64_t tokens;
  double share_in_use;

  ExpertLoad on(const Mesh& mesh) const {
    const double all_tokens = static_cast<double>(tokens) * mesh.groups();
    const std::int64_t local = ceil_div(experts, mesh.expert);
    const double in_use = std::max<double>(experts * share_in_use, top_k);
    const double deviations = mesh.expert > 1 ? std::sqrt(2 * std::log(mesh.expert)) - 0.6 : 0;
    const auto busiest = [&](double trials, double chance) {
      return trials * chance + deviations * std::sqrt(trials * chance * (1 - chance));
    };
    const double own_share = static_cast<double>(local) / experts;
    const double active =
        std::clamp(std::round(busiest(in_use * own_share, 1 - std::pow(1 - top_k / in_use, all_tokens))), 1.0,
                   1.0 * local);
    return {std::llround(active),
            std::max(1LL, std::llround(busiest(all_tokens * top_k, own_share) / active))};
  }
};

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

  /// `make` builds each matmul from its name, input width, output width and epilogue.
  template <class Make>
  OperatorGraph::Id add(LayerBuilder& layers, OperatorGraph::Id input, OperatorGraph::Id residual,
                        Make make) const {
    const Activation activation = layers.model.activation;
    // Training saves the activation's input for the backward pass, so it cannot fuse the activation.
    const bool is_fused = !is_gated && !layers.pass.trains;
    OperatorGraph::Id hidden = layers.add_fused(
        {{gate, is_gated ? width : 0}, {up, width}},
        [&](const Extent& to) {
          return make(prefix + (is_gated ? "gate_and_up" : "up"), layers.model.width, to,
                      Epilogue{has_bias, false, is_fused ? activation : Activation::None});
        },
        input);
    if (is_gated) {
      hidden = layers.add(gating(prefix + "gating", rows, width, activation), {hidden, hidden});
    } else if (!is_fused) {
      hidden = layers.add(elementwise(prefix + "activation", rows, width, 1, activation), {hidden});
    }
    return layers.add(down,
                      make(prefix + "down", width, layers.model.width,
                           Epilogue{has_bias, residual != OperatorGraph::outside}),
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

OperatorGraph::Id add_routed_experts(LayerBuilder& layers, const Moe& moe, OperatorGraph::Id normed,
                                     OperatorGraph::Id residual) {
  OperatorGraph& graph = layers.graph;
  const std::int64_t tokens = layers.tokens;
  const std::int64_t width = layers.model.width;
  const Routing routing{moe.experts, moe.top_k, tokens, layers.pass.experts_in_use};
  const auto routed = [&](auto count) {
    return graph.add_axis({MeshAxis::Expert, [=](const Mesh& mesh) { return count(routing.on(mesh)); }});
  };
  const Extent active = routed([](ExpertLoad load) { return load.active_experts; });
  const Extent tokens_each = routed([](ExpertLoad load) { return load.tokens_each; });
  const Extent rows = routed([](ExpertLoad load) { return load.rows(); });
  const Extent stored = graph.add_axis(
      {MeshAxis::Expert, [all = moe.experts](const Mesh& mesh) { return ceil_div(all, mesh.expert); }});
  // Tensor-parallel chips that do not split the experts split each one's width.
  const Extent hidden =
      graph.add_axis({MeshAxis::Tensor, [whole = moe.width](const Mesh& mesh) {
                        return ceil_div(whole, std::max<std::int64_t>(1, mesh.tensor / mesh.expert));
                      }});
  const ValueShape sent{graph.add_tensor_axis(tokens), moe.top_k, width};

  Operator sort = elementwise("sort_tokens", rows, width, 1);
  sort.reads.clear();
  OperatorGraph::Id result =
      layers.add(reshard("dispatch", sent, Sharding::split_along(MeshAxis::Expert)), {normed});
  result = layers.add(std::move(sort), {result});
  result = Perceptron{"expert_", moe.is_gated, moe.has_bias, rows, hidden}.add(
      layers, result, OperatorGraph::outside,
      [&](std::string name, const Extent& from, const Extent& to, Epilogue epilogue) {
        Operator op = linear(std::move(name), tokens_each, from, to, epilogue);
        op.set_size("batch", active);
        op.derive();
        // A chip stores its idle experts too.
        op.weights.shape.dims()[0] = op.vectors.shape.dims()[0] = stored;
        return op;
      });
  result = layers.add(reshard("combine", sent, {.is_partial = true}), {result});
  Operator sum = elementwise(
      "sum_experts", routed([=](ExpertLoad load) { return std::max(tokens, load.rows() / 2); }), width, 2);
  sum.result.shape = {tokens, width};
  return layers.add(std::move(sum), {result, residual});
}

}  // namespace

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

OperatorGraph::Id Moe::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  const OperatorGraph::Id normed = layers.enter("mlp", stream, !layers.model.shares_norm);
  Operator router =
      linear("router", layers.tokens, layers.model.width, experts + (shared_is_weighted ? 1 : 0), {has_bias});
  router.stays_unquantised = true;
  const OperatorGraph::Id scores = layers.add(Matrix::Router, std::move(router), {normed});
  layers.add(rowwise("routing", OpKind::Softmax, layers.tokens, experts), {scores});

  OperatorGraph::Id result =
      add_routed_experts(layers, *this, normed, layers.adds_residual() ? stream : OperatorGraph::outside);
  if (shared_width > 0) {
    const Perceptron shared{"shared_",
                            is_gated,
                            shared_has_bias,
                            layers.tokens,
                            layers.graph.add_tensor_axis(shared_width),
                            Matrix::SharedGate,
                            Matrix::SharedUp,
                            Matrix::SharedDown};
    result = shared.add_dense(layers, normed, result);
  }
  return layers.leave("mlp", result, stream);
}

std::int64_t Moe::idle_parameters(std::int64_t model_width) const {
  const std::int64_t inner = width * (is_gated ? 2 : 1);
  return (experts - top_k) * (model_width * (inner + width) + (has_bias ? inner + model_width : 0));
}

std::vector<Matrix> Moe::matrices() const {
  std::vector<Matrix> all = Mlp{.is_gated = is_gated}.matrices();
  all.push_back(Matrix::Router);
  if (shared_width > 0) all.insert(all.end(), {Matrix::SharedGate, Matrix::SharedUp, Matrix::SharedDown});
  return all;
}

std::string Moe::summary() const {
  return fmt::format("{} of {} experts of {}{}", top_k, experts, with_commas(width),
                     shared_width > 0 ? ", and a shared MLP of " + with_commas(shared_width) : "");
}

}  // namespace tcosim::workload
