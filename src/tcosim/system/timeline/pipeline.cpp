#include "tcosim/system/timeline/pipeline.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::system {

Stages balance_stages(const workload::Model& model, std::int64_t count, double head_in_layers,
                      double head_weight) {
  if (count == 1 || !model.transformer) return {count, 1.0 / count, 1.0 / count, 1.0 / count};
  const std::int64_t layers = model.transformer->layers();
  const auto left_for_last = [&](std::int64_t most) {
    return std::max<std::int64_t>(0, layers - (count - 1) * most);
  };
  const auto cost = [&](std::int64_t most) {
    return most + head_weight * std::max(0.0, left_for_last(most) + head_in_layers - most);
  };
  std::int64_t most = ceil_div(layers, count);
  while (cost(most + 1) < cost(most)) ++most;

  // Unused layer slots go to the last stage, as far as the head needs them. Beyond that the first and last
  // stages share them, since each holds an embedding table.
  const std::int64_t spare = count * most - layers;
  const std::int64_t wanted =
      std::max<std::int64_t>(std::llround(std::ceil(head_in_layers)), ceil_div(spare, 2));
  const std::int64_t last = most - std::min({spare, most, wanted});
  const std::int64_t first = std::max<std::int64_t>(0, layers - last - (count - 2) * most);
  const auto share = [&](std::int64_t some) { return static_cast<double>(some) / layers; };
  return {count, share(most), share(first), share(last)};
}

Stages balance_stages(const workload::Model& model, std::int64_t count, const workload::OperatorGraph& pass) {
  const double head = head_macs(pass);
  const double layers = model.transformer ? model.transformer->layers() : 1;
  return balance_stages(model, count, head > 0 ? head / (pass.macs() - head) * layers : 0);
}

Stages interleaved(const Stages& stages, const workload::Model& model, std::int64_t runs) {
  if (stages.count == 1 || !model.transformer) return stages;
  const std::int64_t layers = model.transformer->layers();
  if (std::llround(stages.last * layers) >= runs - 1) return stages;
  const std::int64_t rest = layers - (runs - 1);
  const std::int64_t most = ceil_div(rest, stages.count - 1);
  const auto share = [&](std::int64_t some) { return static_cast<double>(some) / layers; };
  return {stages.count, share(most), share(std::max(runs - 1, rest - (stages.count - 2) * most)),
          share(runs - 1)};
}

double head_macs(const workload::OperatorGraph& graph) {
  double macs = 0;
  for (const workload::Operator& op : graph.operators())
    if (op.part == workload::Part::Head) macs += op.macs * op.calls();
  return macs;
}

void repeat_sends(workload::OperatorGraph& graph, std::int64_t times) {
  for (workload::Operator& op : graph.operators())
    if (op.collective && op.collective->op == engine::CollectiveOp::Send) op.steps *= times;
}

Bytes on_fullest_stage(const workload::OperatorGraph& graph, const Stages& stages,
                       const std::function<Bytes(const workload::Operator&)>& held) {
  EnumArray<workload::Part, Bytes> parts;
  Bytes largest;
  for (const workload::Operator& op : graph.operators()) {
    parts[workload::is_in_layers(op.part) ? workload::Part::Layer : op.part] += held(op) * op.count;
    // A table's rows can lie on several chips, but a matrix cannot.
    if (op.kind != workload::OpKind::Gather) largest = std::max(largest, held(op));
  }
  const Bytes layers = parts[workload::Part::Layer];
  if (stages.count == 1) return layers + parts[workload::Part::Embedding] + parts[workload::Part::Head];
  // A head that is tied to the embedding needs its own copy on the last stage.
  const Bytes table = std::max(parts[workload::Part::Embedding], parts[workload::Part::Head]);
  return std::max({largest, layers * stages.fullest, layers * stages.first + parts[workload::Part::Embedding],
                   layers * stages.last + table});
}

void PassLoad::add(std::span<const TimedOperator> operators) {
  for (const TimedOperator& timed : operators) {
    const bool is_head = timed.op.part == workload::Part::Head;
    (is_head ? head : layers).add(timed.each, timed.op.calls());
    if (!is_head && !timed.op.collective)
      longest_call = std::max(longest_call, timed.each.times[0] * timed.op.steps);
  }
}

engine::Load PassLoad::total() const {
  engine::Load all = layers;
  all.add(head);
  return all;
}

engine::Load PassLoad::busiest_stage(const Stages& stages) const {
  const double unsplit = longest_call.value > 0 ? longest_call / layers.times[0] : 0;
  const engine::Load fullest = layers.as_wait(std::max(stages.fullest, unsplit));
  engine::Load last = layers.as_wait(stages.last);
  last.add(head.as_wait(1));
  return last.times[0] > fullest.times[0] ? last : fullest;
}

engine::Load PassLoad::wait(const Stages& stages, double in_flight) const {
  if (stages.count == 1) return {};
  const engine::Load busiest = busiest_stage(stages);
  const double turns = in_flight - (layers.times[0] + head.times[0]) / busiest.times[0];
  // Exactly even stages leave no wait, apart from rounding error in this quotient.
  return turns > 1e-9 ? busiest.as_wait(turns) : engine::Load{};
}

}  // namespace tcosim::system
