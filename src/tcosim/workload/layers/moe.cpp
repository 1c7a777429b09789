#include "tcosim/workload/layers/moe.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/workload/graph/sharding.hpp"
#include "tcosim/workload/layers/perceptron.hpp"

namespace tcosim::workload {
namespace {

Operator token_exchange(std::string name, const Moe& moe, const ValueShape& tokens, const Sharding& wanted) {
  Operator op = reshard(std::move(name), tokens, wanted);
  op.collective = {.routing = {moe.top_k, moe.experts}};
  op.part = Part::Exchange;
  return op;
}

OperatorGraph::Id add_routed_experts(LayerBuilder& layers, const Moe& moe, OperatorGraph::Id scores,
                                     OperatorGraph::Id normed, OperatorGraph::Id residual) {
  OperatorGraph& graph = layers.graph;
  const std::int64_t tokens = layers.tokens;
  const std::int64_t width = moe.latent_width.value_or(layers.model.width);
  // Each axis below asks for the load, first on one chip and then on the mesh, and sampled routings are slow.
  const auto loads = std::make_shared<std::map<std::pair<std::int64_t, std::int64_t>, ExpertLoad>>();
  const auto routed = [&](auto count) {
    return graph.add_axis(
        {MeshAxis::Expert,
         [=, experts = moe.experts, top_k = moe.top_k, pass = layers.pass](const Mesh& mesh) -> std::int64_t {
           const auto [entry, is_new] = loads->try_emplace({mesh.expert, mesh.groups()});
           if (is_new)
             entry->second = busiest_load(
                 {experts, top_k, pass.routed_tokens.value_or(tokens) * mesh.groups(), mesh.expert},
                 pass.routing);
           return std::invoke(count, entry->second);
         }});
  };
  const Extent rows = routed(&ExpertLoad::rows);
  const Extent stored =
      graph.add_axis({MeshAxis::Expert, [all = moe.experts, routing = layers.pass.routing](const Mesh& mesh) {
                        return expert_slots(all, mesh.expert, routing);
                      }});
  // Tensor-parallel chips that do not split the experts split each one's width.
  const Extent hidden =
      graph.add_axis({MeshAxis::Tensor, [whole = moe.width](const Mesh& mesh) {
                        return ceil_div(whole, std::max<std::int64_t>(1, mesh.tensor / mesh.expert));
                      }});
  const ValueShape sent{graph.add_tensor_axis(tokens), width};

  const auto matmul = [&](std::string name, const Extent& from, const Extent& to, Epilogue epilogue) {
    // Training balances its experts.
    const bool is_even = layers.pass.trains;
    Operator op =
        linear(std::move(name), is_even ? routed(&ExpertLoad::mean_rows) : routed(&ExpertLoad::cold_rows),
               from, to, epilogue);
    op.set_size("batch", is_even ? routed(&ExpertLoad::active) : routed(&ExpertLoad::cold));
    op.kind = OpKind::GroupedMatmul;
    if (!is_even) {
      op.set_size("hot", routed(&ExpertLoad::hot));
      op.set_size("hot_m", routed(&ExpertLoad::hot_rows));
      op.set_size("gated", epilogue.gated ? 1 : 0);
    }
    op.derive();
    op.result.shape = {rows, epilogue.gated ? hidden : to};
    // A chip stores its idle experts too.
    op.weights.shape.dims()[0] = op.vectors.shape.dims()[0] = stored;
    return op;
  };

  Operator routing = top_k("routing", tokens, moe.experts, moe.top_k);
  routing.set_size("softmax", 1);
  layers.add(std::move(routing), {scores});
  Operator sort = elementwise("sort_tokens", rows, width, 1);
  sort.reads.clear();
  OperatorGraph::Id result =
      layers.add(token_exchange("dispatch", moe, sent, Sharding::split_along(MeshAxis::Expert)), {normed});
  const Part outer = std::exchange(layers.part, Part::Experts);
  result = layers.add(std::move(sort), {result});
  result = Perceptron{.prefix = "expert_",
                      .is_gated = moe.is_gated,
                      .has_bias = moe.has_bias,
                      .rows = rows,
                      .width = hidden,
                      .can_fuse_gating = true,
                      .outer = width}
               .add(layers, result, OperatorGraph::outside, matmul);
  result = layers.add(token_exchange("combine", moe, sent, {.is_partial = true}), {result});
  Operator sum = elementwise(
      "sum_experts", routed([=](const ExpertLoad& load) { return std::max(tokens, load.rows() / 2); }), width,
      2);
  sum.result.shape = {tokens, width};
  result = layers.add(std::move(sum), {result, residual});
  layers.part = outer;
  return result;
}

}  // namespace

OperatorGraph routed_experts_alone(const Moe& moe, std::int64_t model_width, const Pass& pass,
                                   const Mesh& mesh) {
  Transformer model;
  model.width = model_width;
  model.activation = Activation::Silu;
  LayerBuilder layers{.model = model,
                      .pass = pass,
                      .tokens = pass.prefills.tokens(),
                      .part = Part::Layer,
                      .schemes = &moe.schemes};
  add_routed_experts(layers, moe, OperatorGraph::outside, OperatorGraph::outside, OperatorGraph::outside);
  return shard(std::move(layers.graph), mesh);
}

OperatorGraph::Id Moe::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  const OperatorGraph::Id normed = layers.enter("mlp", stream, !layers.model.shares_norm);
  Operator router =
      linear("router", layers.tokens, layers.model.width, experts + (shared_is_weighted ? 1 : 0), {has_bias});
  router.stays_unquantised = true;
  // Such a router scales its input and its scores.
  if (norms_branches) router.vectors.shape = {layers.model.width + experts};
  const OperatorGraph::Id scores = layers.add(Matrix::Router, std::move(router), {normed});

  const OperatorGraph::Id residual = layers.adds_residual() ? stream : OperatorGraph::outside;
  const std::int64_t outer = layers.model.width;
  OperatorGraph::Id result = norms_branches ? layers.norm("experts_norm", normed, layers.tokens) : normed;
  if (latent_width) {
    result =
        layers.add(Matrix::LatentDown,
                   linear("latent_down", layers.tokens, outer, *latent_width, {shared_has_bias}), {result});
    result = add_routed_experts(layers, *this, scores, result, OperatorGraph::outside);
    result = layers.add(
        Matrix::LatentUp,
        linear("latent_up", layers.tokens, *latent_width, outer, {shared_has_bias, layers.adds_residual()}),
        {result, residual});
  } else {
    result = add_routed_experts(layers, *this, scores, result, residual);
  }
  if (norms_branches)
    result = layers.norm("experts_post_norm",
                         layers.add(reshard("experts", {layers.tokens, outer}), {result}), layers.tokens);
  if (shared_width > 0) {
    const Perceptron shared{"shared_",
                            is_gated,
                            shared_has_bias,
                            layers.tokens,
                            layers.graph.add_tensor_axis(shared_width),
                            Matrix::SharedGate,
                            Matrix::SharedUp,
                            Matrix::SharedDown};
    const OperatorGraph::Id first = result + 1;
    result = shared.add_dense(layers, normed, result);
    for (OperatorGraph::Id id = first; id <= result; ++id) layers.graph.operators()[id].is_side_branch = true;
  }
  // This norm follows the all-reduce in `leave`, whose own norm is that of the two branches' sum.
  if (norms_branches) layers.norm("shared_post_norm", OperatorGraph::outside, layers.stream_tokens);
  return layers.leave("mlp", result, stream);
}

std::int64_t Moe::idle_parameters(std::int64_t model_width) const {
  model_width = latent_width.value_or(model_width);
  const std::int64_t inner = width * (is_gated ? 2 : 1);
  return (experts - top_k) * (model_width * (inner + width) + (has_bias ? inner + model_width : 0));
}

std::vector<Matrix> Moe::matrices() const {
  std::vector<Matrix> all = Mlp{.is_gated = is_gated}.matrices();
  all.push_back(Matrix::Router);
  if (shared_width > 0) all.insert(all.end(), {Matrix::SharedUp, Matrix::SharedDown});
  if (shared_width > 0 && is_gated) all.push_back(Matrix::SharedGate);
  if (latent_width) all.insert(all.end(), {Matrix::LatentDown, Matrix::LatentUp});
  return all;
}

std::string Moe::summary() const {
  return fmt::format("{} of {} experts of {}{}{}", top_k, experts, with_commas(width),
                     latent_width ? " in a latent of " + with_commas(*latent_width) : "",
                     shared_width > 0 ? ", and a shared MLP of " + with_commas(shared_width) : "");
}

}  // namespace tcosim::workload
