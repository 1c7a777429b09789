#include "tcosim/system/training/micro_batch.hpp"

#include <algorithm>

#include "tcosim/system/inference/inference.hpp"
#include "tcosim/system/network/collective.hpp"
#include "tcosim/workload/graph/backward.hpp"

namespace tcosim::system {
namespace {

using workload::Operator;
using workload::Recompute;

constexpr std::array levels{Recompute::None, Recompute::Selective, Recompute::Light, Recompute::Mlp,
                            Recompute::Full};

/// An all-gather feeds the next matmul piece by piece, and a reduce-scatter takes the last one's pieces.
void overlap_tensor_collectives(workload::OperatorGraph& graph, double pieces) {
  using enum workload::Overlap::With;
  for (Operator& op : graph.operators())
    if (op.collective && op.axis == workload::MeshAxis::Tensor &&
        op.collective->op != engine::CollectiveOp::AllReduce)
      op.overlap = {op.collective->op == engine::CollectiveOp::AllGather ? Next : Previous, 1 - 1 / pieces};
}

}  // namespace

double peak_macs_in(const hardware::Architecture& chip, ElementType type) {
  const hardware::MatrixUnits& units = chip.compute.core.matrix;
  if (units.supports(type)) return chip.compute.peak_macs(type);
  for (const ElementType wider : {ElementType::Bf16, ElementType::Fp16})
    if (bits_of(type) <= 16 && units.supports(wider)) return chip.compute.peak_macs(wider);
  return chip.compute.peak_lane_macs();
}

bool overlaps_tensor(const workload::Training& training, const GraphRunner& runner) {
  return training.sequence_parallel && (training.tensor_overlap == workload::Choice::Auto
                                            ? runner.software().trainer.overlaps_tensor
                                            : training.tensor_overlap == workload::Choice::On);
}

bool is_recomputed(const Operator& op, Recompute recompute) {
  using enum workload::OpKind;
  if (recompute <= Recompute::None || !workload::is_in_layers(op.part)) return false;
  if (recompute == Recompute::Full || (recompute == Recompute::Mlp && op.widens)) return true;
  // Fused attention keeps no scores in the first place, and a ring keeps the sum of its steps.
  const bool is_beside_attention = op.part == workload::Part::Attention && !op.traits().is_attention &&
                                   !op.collective && op.size("inputs") != 2;
  if (recompute == Recompute::Selective) return is_beside_attention && op.weight.empty();
  return is_beside_attention || op.kind == RmsNorm || op.kind == LayerNorm || op.kind == Rope ||
         op.kind == GatedActivation || (op.kind == Elementwise && op.size("activation") != 0);
}

Feasible<std::shared_ptr<MicroBatch>> MicroBatch::build(const workload::Job& job, const GraphRunner& runner,
                                                        const Key& key) {
  if (!job.model.transformer) {
    Feasible<workload::OperatorGraph> graph = sample_graph(job, key.plan, key.samples);
    if (!graph) return graph.why();
    return std::make_shared<MicroBatch>(job, runner, key, std::move(*graph));
  }
  const workload::Training& training = job.workload.training();
  workload::Pass pass = workload::sample_pass(job, key.samples);
  pass.sequence_parallel = training.sequence_parallel && key.plan.tensor > 1;
  pass.passes_in_ring = key.passes_in_ring;
  workload::OperatorGraph graph = workload::build_graph(*job.model.transformer, pass, key.plan);
  if (overlaps_tensor(training, runner))
    overlap_tensor_collectives(graph, runner.software().trainer.tensor_pieces);
  return std::make_shared<MicroBatch>(job, runner, key, std::move(graph));
}

MicroBatch::MicroBatch(const workload::Job& job, const GraphRunner& runner, const Key& key,
                       workload::OperatorGraph graph)
    : job_(job),
      runner_(runner),
      key_(key),
      numerics_(job.numerics(job.model, runner.machine().chip)),
      graph_(std::move(graph)),
      typed_(graph_) {
  const hardware::Architecture& chip = runner.machine().chip;
  numerics_.apply(typed_, chip);
  count_activations();
  for (const Operator& op : typed_.operators())
    least_time_ +=
        Seconds{3 * op.macs * op.calls() / peak_macs_in(chip, op.dtype.value_or(numerics_.activations))};
}

void MicroBatch::count_activations() {
  const std::vector<Operator>& operators = typed_.operators();
  const std::vector<workload::OperatorGraph::Id> last = typed_.last_readers();
  const double wide = bytes_of(numerics_.activations);
  bool is_in_ring = false;
  Bytes gathered;
  for (std::size_t id = 0; id < last.size(); ++id) {
    const Operator& op = operators[id];
    const Operator& reader = operators[last[id]];
    // A ring's later steps are merged into the result of its first.
    is_in_ring = op.part == workload::Part::Attention &&
                 (is_in_ring || (op.axis == workload::MeshAxis::Context &&
                                 op.overlap.with != workload::Overlap::With::Nothing));
    // The backward pass needs neither the input of a sum, nor activations that a collective can rebuild. The
    // loss overwrites the logits.
    const bool is_summed =
        (reader.collective && reader.collective->op != engine::CollectiveOp::AllGather) || is_in_ring;
    // One layer at a time has other ranks' keys and values, and their gradients: in a ring, two blocks of
    // them.
    if (op.collective && op.axis == workload::MeshAxis::Context)
      gathered = std::max(gathered, Bytes{2 * op.result.elements() * wide *
                                          (is_in_ring ? std::min(1.0, 2.0 / key_.plan.context) : 1)});
    // Only the picks of an indexer are kept, and not its scores.
    if (is_summed || op.kind == workload::OpKind::Indexer ||
        (op.collective && op.collective->op != engine::CollectiveOp::AllReduce))
      continue;
    if (op.part == workload::Part::Head) {
      if (op.kind != workload::OpKind::Softmax)
        activations_.head += Bytes{op.result.elements() * op.steps * wide};
      continue;
    }
    // A narrow matmul keeps only the quantised copy of its input.
    const bool is_narrowed = !reader.weight.empty() && op.macs == 0 && typed_.inputs(last[id])[0] == id;

    const Bytes bytes{op.result.elements() * op.steps *
                      (is_narrowed ? bytes_of(reader.dtype.value_or(numerics_.activations)) : wide)};
    for (const Recompute level : levels)
      if (is_recomputed(op, level)) {
        activations_.passing[level] += bytes;
      } else {
        activations_.kept[level] += bytes * op.count;
      }
  }
  for (const Recompute level : levels) activations_.passing[level] += gathered;
  const workload::Transformer* shape = job_.model.transformer.get();
  if (shape == nullptr) return;
  stream_ = Bytes{wide * key_.samples * job_.sequence() * shape->width * shape->streams /
                  (key_.plan.context * (job_.workload.training().sequence_parallel ? key_.plan.tensor : 1))};
  activations_.kept[Recompute::Full] += stream_ * shape->layers();
}

Feasible<std::vector<TimedOperator>> MicroBatch::timed(workload::OperatorGraph graph) const {
  Feasible<std::vector<TimedOperator>> operators = runner_.time(std::move(graph), numerics_, Keep::Nothing);
  if (!operators) return operators;
  const engine::Trainer& trainer = runner_.software().trainer;
  Seconds host;
  for (const TimedOperator& each : *operators)
    host += trainer.each_kernel * (each.each.launches * each.op.calls());
  if (const workload::Transformer* shape = job_.model.transformer.get();
      shape != nullptr && shape->experts() > 0)
    host += trainer.each_exchange * shape->layers();
  if (host.value > 0)
    operators->push_back(
        waiting("host", Resource::Host, engine::Load::waiting(host, engine::Bottleneck::Host)));
  return operators;
}

Feasible<PassTime> MicroBatch::time_at_cap(bool hides_exchange) const {
  engine::Load all;
  for (const std::vector<TimedOperator>* pass : {&operators_.forward, &operators_.backward})
    for (const TimedOperator& timed : *pass)
      if (!hides_exchange || timed.op.part != workload::Part::Exchange) all.add(timed.each, timed.op.calls());
  const Feasible<engine::OperatingPoint> point = runner_.operating_point(all);
  if (!point) return point.why();
  PassTime time{.period = point->period, .power = point->energy / point->time};
  const hardware::Architecture& chip = runner_.machine().chip;
  for (const std::vector<TimedOperator>* pass : {&operators_.forward, &operators_.backward}) {
    const bool is_forward = pass == &operators_.forward;
    for (const TimedOperator& timed : *pass) {
      const Operator& op = timed.op;
      const Seconds each = timed.each.time_at(time.period) * op.steps;
      (op.part == workload::Part::Head       ? time.head
       : op.part == workload::Part::Exchange ? time.exchange
       : is_forward                          ? time.forward
                                             : time.backward) += each * op.count;
      for (const Recompute level : levels)
        if (is_forward && is_recomputed(op, level)) time.again[level] += each * op.count;
      if (is_forward && timed.plan != nullptr && !job_.model.transformer)
        time.longest_call = std::max(time.longest_call, each * 3);
      if (op.kind != workload::OpKind::Collective) continue;
      const engine::Collective call = op.collective.value_or(engine::Collective{});
      const bool stays = call.ranks * call.stride <= chip.network.scale_up_domain();
      (stays ? time.on_links : time.on_network) +=
          std::max(each, collective_roofline(call, chip) * op.steps) * op.count;
    }
  }
  return time;
}

std::optional<Infeasible> MicroBatch::run_kernels() {
  Feasible<std::vector<TimedOperator>> forward = timed(graph_);
  if (!forward) return forward.why();
  Feasible<std::vector<TimedOperator>> backward = timed(workload::backward_of(graph_));
  if (!backward) return backward.why();
  operators_ = {std::move(*forward), std::move(*backward)};
  for (const bool hides_exchange : {false, true}) {
    const Feasible<PassTime> time =
        hides_exchange && times_[0].exchange.value == 0 ? times_[0] : time_at_cap(hides_exchange);
    if (!time) return time.why();
    times_[hides_exchange ? 1 : 0] = *time;
  }
  return std::nullopt;
}

std::optional<Infeasible> MicroBatch::execute() {
  if (!std::exchange(is_executed_, true)) failure_ = run_kernels();
  return failure_;
}

}  // namespace tcosim::system
