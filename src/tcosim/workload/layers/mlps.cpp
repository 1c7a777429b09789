// The second half of a layer: a dense MLP, or a mixture of experts.

#include <algorithm>
#include <cmath>

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {
namespace {

using Id = OperatorGraph::Id;

/// What the busiest chip gets of a mixture's work.
struct Routing {
  std::int64_t experts;
  std::int64_t touched;
  std::int64_t rows_each;
};

/// Each token picks its experts at random, so a chip's counts are binomial. The largest of p such counts lies
/// about sqrt(2 ln p) - 0.6 deviations above their mean.
Routing route(const Mlp& mlp, double tokens, std::int64_t chips, double share_in_use) {
  const std::int64_t local = ceil_div(mlp.experts, chips);
  const double in_use = std::max<double>(mlp.experts * share_in_use, mlp.chosen);
  const double deviations = chips > 1 ? std::sqrt(2 * std::log(chips)) - 0.6 : 0;
  const auto busiest = [&](double trials, double chance) {
    return trials * chance + deviations * std::sqrt(trials * chance * (1 - chance));
  };
  const double own_share = static_cast<double>(local) / mlp.experts;
  const double touched =
      std::clamp(std::round(busiest(in_use * own_share, 1 - std::pow(1 - mlp.chosen / in_use, tokens))), 1.0,
                 1.0 * local);
  return {local, std::llround(touched),
          std::max(1LL, std::llround(busiest(tokens * mlp.chosen, own_share) / touched))};
}

/// A layer's dense MLP, its routed experts or its shared expert.
struct MlpRole {
  std::string prefix;
  bool has_bias;
  Matrix gate = Matrix::Gate;
  Matrix up = Matrix::Up;
  Matrix down = Matrix::Down;
};

/// Two or three matrices around an activation. `make` gives each product.
template <class Make>
Id perceptron(LayerBuilder& layers, const Mlp& mlp, const MlpRole& role, std::int64_t rows,
              std::int64_t inner, Id input, Id residual, Make make) {
  const std::string& name = role.prefix;
  const std::int64_t width = layers.model.width;
  const Activation activation = layers.model.activation;
  // Training keeps the activation's input.
  const bool is_fused = !mlp.is_gated && !layers.pass.trains;
  Id hidden = layers.add_fused(
      {{role.gate, mlp.is_gated ? inner : 0}, {role.up, inner}},
      [&](std::int64_t to) {
        return make(name + (mlp.is_gated ? "gate_and_up" : "up"), width, to,
                    Epilogue{role.has_bias, false, is_fused ? activation : Activation::None});
      },
      input);
  if (mlp.is_gated) {
    hidden = layers.add(gating(name + "gating", rows, inner, activation), {hidden, hidden});
  } else if (!is_fused) {
    hidden = layers.add(elementwise(name + "activation", rows, inner, 1, activation), {hidden});
  }
  return layers.add(
      role.down,
      make(name + "down", inner, width, Epilogue{role.has_bias, residual != OperatorGraph::outside}),
      {hidden, residual});
}

Id dense(LayerBuilder& layers, const Mlp& mlp, const MlpRole& role, std::int64_t inner, Id input,
         Id residual) {
  return perceptron(layers, mlp, role, layers.tokens, layers.share(inner), input, residual,
                    [&](std::string label, std::int64_t from, std::int64_t to, Epilogue epilogue) {
                      return linear(std::move(label), layers.tokens, from, to, epilogue);
                    });
}

Id mixture(LayerBuilder& layers, const Mlp& mlp, Id normed, Id residual) {
  const Parallelism& plan = layers.plan;
  const std::int64_t width = layers.model.width;
  const std::int64_t tokens = layers.tokens;
  Operator router = linear("router", tokens, width, mlp.experts + (mlp.shared_is_weighted ? 1 : 0),
                           {mlp.experts_have_bias});
  router.stays_wide = true;
  layers.add(rowwise("routing", "softmax", tokens, mlp.experts),
             {layers.add(Matrix::Router, std::move(router), {normed})});

  // The chips of a group all have its tokens. Only between groups must they travel.
  const std::int64_t peers = plan.groups() > 1 ? plan.expert : 1;
  const double sent = static_cast<double>(layers.share(tokens)) * mlp.chosen * width;
  const Routing routing =
      route(mlp, static_cast<double>(tokens) * plan.groups(), plan.expert, layers.pass.experts_in_use);
  const std::int64_t rows = routing.touched * routing.rows_each;
  Id sorted = layers.exchange("dispatch", engine::CollectiveOp::AllToAll, peers, sent, normed);
  Operator sort = elementwise("sort_tokens", rows, width, 1);
  sort.reads.clear();
  sorted = layers.add(std::move(sort), {sorted});
  Id result = perceptron(layers, mlp, {"expert_", mlp.experts_have_bias}, rows,
                         ceil_div(mlp.width, std::max<std::int64_t>(1, plan.tensor / plan.expert)), sorted,
                         OperatorGraph::outside,
                         [&](std::string label, std::int64_t from, std::int64_t to, Epilogue epilogue) {
                           Operator op = linear(std::move(label), routing.rows_each, from, to, epilogue);
                           op.set_size("batch", routing.touched);
                           op.parameters *= routing.experts;
                           op.macs *= routing.touched;
                           op.output_elements *= routing.touched;
                           return op;
                         });
  result = layers.exchange("combine", engine::CollectiveOp::AllToAll, peers, sent, result);
  Operator sum = elementwise("sum_experts", std::max(tokens, rows / 2), width, 2);
  sum.output_elements = static_cast<double>(tokens) * width;
  result = layers.add(std::move(sum), {result, residual});
  if (mlp.shared_width == 0) return result;
  return dense(layers, mlp,
               {"shared_", mlp.has_bias, Matrix::SharedGate, Matrix::SharedUp, Matrix::SharedDown},
               mlp.shared_width, normed, result);
}

}  // namespace

LayerBuilder::Id LayerBuilder::feed_forward(const Mlp& mlp, Id stream) {
  schemes = &mlp.schemes;
  const Id normed = enter("mlp", stream, !model.shares_norm);
  const Id residual = adds_residual() ? stream : OperatorGraph::outside;
  return leave("mlp",
               mlp.experts > 0 ? mixture(*this, mlp, normed, residual)
                               : dense(*this, mlp, {"", mlp.has_bias}, mlp.width, normed, residual),
               stream);
}

}  // namespace tcosim::workload
