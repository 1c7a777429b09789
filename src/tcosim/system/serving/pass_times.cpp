#include "tcosim/system/serving/pass_times.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "tcosim/workload/graph/sharding.hpp"

namespace tcosim::system {
namespace {

constexpr double shortest_prompt = 16;

using Neighbours = std::array<std::pair<std::int64_t, double>, 2>;

/// The executed sizes on either side of x, with their weights: powers of two, and from 32 on, if `is_fine`,
/// the points halfway. A sketch has powers of four.
Neighbours neighbours(double x, bool is_fine, Detail detail) {
  x = std::max(x, 1.0);
  auto low = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(x)));
  if (detail == Detail::Sketch) low >>= std::countr_zero(static_cast<std::uint64_t>(low)) % 2;
  const std::int64_t step = detail == Detail::Sketch ? 3 * low : is_fine && low >= 32 ? low / 2 : low;
  if (x >= low + step) low += step;
  const double along = (x - low) / step;
  return {{{low, 1 - along}, {low + step, along}}};
}

std::int64_t whole(double count) { return count > 0 ? std::max(1LL, std::llround(count)) : 0; }

}  // namespace

workload::Routing routing_of(const workload::Job& job, const workload::Mesh& plan,
                             const engine::Server& server) {
  // DeepSeek and SGLang add 32 to 256.
  constexpr std::int64_t experts_for_each_copy = 8;
  workload::Routing routing = job.workload.routing;
  if (!job.states_routing && plan.expert >= server.balances_from.value_or(INT64_MAX))
    routing.redundant = job.model.transformer->experts() / experts_for_each_copy;
  return routing;
}

PassTimes::PassTimes(const workload::Job& job, const workload::Model& model, const workload::Mesh& plan,
                     const GraphRunner& runner, double decode_share)
    : model_(model),
      plan_(plan),
      runner_(runner),
      numerics_(job.numerics(model, runner.machine().chip)),
      routing_(routing_of(job, plan, runner.server())),
      has_experts_(model.transformer->experts() > 0),
      passes_in_ring_(job.workload.context_method != workload::ContextMethod::AllGather) {
  numerics_.narrows_inputs = runner.server().narrows_inputs;
  const auto [prompt, output] = workload::mean_lengths(job);
  usual_length_ = {prompt + output / 2, prompt};
  const workload::Transformer& shape = *model.transformer;
  const auto counted = runner.counted(key_of(Table::Weights, 0, 0),
                                      [&] { return CountedGraph{graph_of(workload::counting_pass(shape))}; });
  const workload::OperatorGraph& graph = counted->graph;
  // Decode is bound by reading weights, and the head has one weight for each of its multiply-adds.
  double in_layers = 0;
  for (const workload::Operator& op : graph.operators())
    if (workload::is_in_layers(op.part)) in_layers += 1.0 * op.parameters() * op.count;
  stages_ = balance_stages(model, plan.pipeline, head_macs(graph) / in_layers * shape.layers(), decode_share);
  weights_ = WeightsByUse::of(graph, stages_, numerics_);
}

workload::OperatorGraph PassTimes::graph_of(workload::Pass pass) const {
  pass.routing = routing_;
  pass.passes_in_ring = passes_in_ring_;
  workload::OperatorGraph graph = workload::build_graph(*model_.transformer, pass, plan_);
  // The last stage sends the sampled tokens back to the first.
  repeat_sends(graph, plan_.pipeline);
  return graph;
}

GraphKey PassTimes::key_of(Table table, std::int64_t count, std::int64_t length) const {
  const engine::Server& server = runner_.server();
  return {model_.transformer,
          numerics_,
          routing_,
          {server.attention_rotates, server.fuses_quantising, server.fused_all_reduce.value},
          {static_cast<std::int64_t>(table), count, length, verified_, plan_.tensor, plan_.expert,
           plan_.pipeline, plan_.pipeline > 1 ? plan_.data : 1, plan_.context, passes_in_ring_ ? 1 : 0}};
}

workload::OperatorGraph PassTimes::tower_of(std::int64_t images) const {
  return workload::shard(
      workload::tower_graph(*model_.transformer, {.images = images, .context_ranks = plan_.context}), plan_);
}

Feasible<std::vector<TimedOperator>> PassTimes::operators(const Iteration& iteration, Clocks clocks) const {
  const std::int64_t prompts = whole(iteration.prefills);
  const std::int64_t new_tokens =
      prompts == 0 ? 1 : whole(iteration.prefills * iteration.new_tokens / prompts);
  const std::int64_t earlier = std::llround(iteration.prefill_context - iteration.new_tokens);
  Feasible<std::vector<TimedOperator>> all =
      runner_.time(graph_of({.prefills = {prompts, new_tokens, earlier + new_tokens},
                             .decodes = {whole(iteration.decodes), iteration.verified,
                                         whole(iteration.context) + iteration.verified - 1},
                             .predictions = std::max<std::int64_t>(1, whole(iteration.predictions())),
                             .padding = std::llround(iteration.padding),
                             .routed_tokens = whole(iteration.tokens() * iteration.balance)}),
                   numerics_, Keep::All, clocks);
  if (!all || iteration.images == 0) return all;
  Feasible<std::vector<TimedOperator>> tower =
      runner_.time(tower_of(whole(iteration.images)), numerics_, Keep::Activations, clocks);
  if (!tower) return tower;
  for (TimedOperator& timed : *tower) {
    const engine::Load each = std::exchange(timed.each, {});
    timed.each.add(each, iteration.images / whole(iteration.images));
  }
  all->insert(all->begin(), tower->begin(), tower->end());
  return all;
}

Feasible<const engine::Load*> PassTimes::executed(Table table, std::int64_t count, std::int64_t length) {
  const std::uint64_t packed =
      static_cast<std::uint64_t>(count << 32 | length) << 3 | static_cast<std::uint64_t>(table);
  if (const auto known = executed_.find(packed); known != executed_.end()) return &known->second;
  const GraphKey key = key_of(table, count, length);
  const auto step = [&](const workload::Pass& pass, std::initializer_list<workload::Part> parts) {
    return runner_.step_of_parts(key, [&] { return graph_of(pass); }, parts, clocks_);
  };
  const Feasible<engine::Load> load = [&] {
    using enum workload::Part;
    const workload::Pass tokens{.prefills = {1, count, count}};
    switch (table) {
      case Table::Layers: return step(tokens, {Layer, Embedding});
      case Table::Experts: return step(tokens, {Experts});
      case Table::Exchange: return step(tokens, {Exchange});
      case Table::Tower:
        return runner_.step_of_parts(key, [&] { return tower_of(count); }, {Embedding}, clocks_);
      case Table::Head: return step({.decodes = {count}, .predictions = count}, {Head});
      case Table::Decode: return step({.decodes = {count, verified_, length + verified_ - 1}}, {Attention});
      default: return step({.prefills = {count, length, length}}, {Attention});
    }
  }();
  if (!load) return load.why();
  return &executed_.emplace(packed, *load).first->second;
}

std::optional<Infeasible> PassTimes::interpolate(engine::Load& sum, double weight, Table table, double count,
                                                 double length) {
  if (count <= 0) return std::nullopt;
  const Neighbours lengths = length == usual_length_[table == Table::Prefill ? 1 : 0]
                                 ? Neighbours{{{whole(length), 1}, {1, 0}}}
                                 : neighbours(length, table == Table::Prefill, detail_);
  for (const auto& [near_count, count_weight] : neighbours(count, table < Table::Head, detail_)) {
    for (const auto& [near_length, length_weight] : lengths) {
      if (count_weight * length_weight <= 0) continue;
      const Feasible<const engine::Load*> near = executed(table, near_count, near_length);
      if (!near) return near.why();
      sum.add(**near, weight * count_weight * length_weight);
    }
  }
  return std::nullopt;
}

Feasible<SplitPass> PassTimes::estimate(const Iteration& iteration, Detail detail, Clocks clocks) {
  if (std::exchange(clocks_, clocks) < clocks) executed_.clear();
  detail_ = detail;
  if (iteration.decodes > 0) verified_ = iteration.verified;
  SplitPass pass;
  PassLoad& load = pass.compute;
  const double padded = iteration.tokens() + iteration.padding;
  if (auto why = interpolate(load.layers, 1, Table::Layers, padded)) return *why;
  if (auto why = interpolate(load.layers, 1, Table::Experts,
                             has_experts_ ? iteration.tokens() * iteration.balance : 0))
    return *why;
  if (auto why = interpolate(pass.exchange, 1, Table::Exchange, plan_.groups() > 1 ? padded : 0)) return *why;
  if (auto why = interpolate(load.head, 1, Table::Head, std::max(1.0, iteration.predictions()))) return *why;
  if (auto why = interpolate(load.layers, 1, Table::Decode, iteration.decodes, iteration.context))
    return *why;
  if (iteration.prefills == 0) return pass;
  if (auto why = interpolate(load.layers, std::min(1.0, iteration.images), Table::Tower, iteration.images))
    return *why;

  // A later chunk's attention costs that of the prompt so far less that of the earlier chunks, but no less
  // than the chunk would alone.
  engine::Load alone;
  if (auto why = interpolate(alone, 1, Table::Prefill, iteration.prefills, iteration.new_tokens)) return *why;
  engine::Load later;
  if (const double earlier = iteration.prefill_context - iteration.new_tokens; earlier >= 1) {
    // The difference cancels a call's fixed costs, so the shortest prompt adds them back.
    for (const auto& [sign, length] :
         {std::pair{1.0, iteration.prefill_context}, {-1.0, earlier}, {1.0, shortest_prompt}})
      if (auto why = interpolate(later, sign, Table::Prefill, iteration.prefills, length)) return *why;
  }
  load.layers.add(later.times[0] > alone.times[0] ? later : alone);
  return pass;
}

Bytes PassTimes::cache(std::int64_t tokens) const {
  return model_.transformer->request_state({tokens}, plan_, numerics_.cache) * stages_.fullest;
}

Bytes PassTimes::activations(bool predicts) const {
  constexpr std::int64_t many = 1024;
  const workload::Pass pass{.prefills = {1, many, many}, .predictions = predicts ? many : 1};
  const auto build = [&] {
    return CountedGraph{.peak_live_elements =
                            workload::build_graph(*model_.transformer, pass, plan_).peak_live_elements()};
  };
  return Bytes{runner_.counted(key_of(Table::Activations, pass.predictions, 0), build)->peak_live_elements /
               many * bytes_of(numerics_.activations)};
}

}  // namespace tcosim::system
