#include "tcosim/system/training/training.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/system/inference/inference.hpp"
#include "tcosim/workload/graph/backward.hpp"

namespace tcosim::system {
namespace {

constexpr double gradient_bytes = 4;
constexpr double optimiser_bytes = 12;
/// A micro-batch twice as large must make a step this much shorter to be tried further.
constexpr double least_gain = 1.01;

bool is_recomputed(const workload::Operator& op, workload::Recompute recompute) {
  if (recompute == workload::Recompute::Full)
    return op.part == workload::Part::Layer || op.part == workload::Part::Attention;
  // Fused attention keeps no scores in the first place.
  return recompute == workload::Recompute::Selective && op.part == workload::Part::Attention &&
         op.weight.empty() && !op.kernel.starts_with("attention");
}

class Trainer {
 public:
  Trainer(const workload::Job& job, const workload::Parallelism& plan, GraphRunner& runner)
      : job_(job),
        workload_(job.workload),
        plan_(plan),
        runner_(runner),
        chip_(runner.machine().chip),
        numerics_(job.numerics(job.model, chip_)),
        copies_(plan.data * plan.groups()),
        samples_(ceil_div(workload_.batch, copies_)) {
    check_batch();
    const workload::OperatorGraph graph = sample_graph(job, plan, 1);
    stages_ = balance_stages(job.model, plan.pipeline, graph);
    // Only the copies that have the same experts share their gradients.
    for (const bool of_experts : {false, true}) {
      const auto held = [&](const workload::Operator& op) {
        return Bytes{(op.name.find("expert_") != std::string::npos && plan.groups() > 1) == of_experts
                         ? static_cast<double>(op.parameters)
                         : 0};
      };
      // A network's tables are updated only in the rows that a step looks up.
      const auto touched = [&](const workload::Operator& op) {
        const bool is_sparse = !job.model.transformer && op.kernel == "gather";
        return is_sparse ? std::min(held(op), Bytes{op.output_elements * workload_.batch}) : held(op);
      };
      shards_.push_back({on_fullest_stage(graph, stages_, held).value,
                         on_fullest_stage(graph, stages_, touched).value, of_experts ? plan.data : copies_});
    }
  }

  /// Returns the recomputation with which the least micro-batch fits.
  workload::Recompute check_room() const {
    const workload::Recompute recompute = least_recomputation(least_micro_batch());
    check_memory(memory(least_micro_batch(), recompute), job_, chip_, plan_,
                 fmt::format("a micro-batch of {}", least_micro_batch()));
    return recompute;
  }

  Outcome run() const {
    const bool is_pinned = workload_.micro_batch > 0;
    const workload::Recompute recompute = check_room();
    std::int64_t micro = least_micro_batch();
    Outcome best = step(micro, recompute);
    while (!is_pinned && (micro *= 2) <= samples_ && fits(micro, recompute)) {
      Outcome next = step(micro, recompute);
      if (next.perf < best.perf * least_gain) break;
      best = std::move(next);
    }
    return best;
  }

 private:
  /// Parameters on one chip, those of them that a step changes, and the chips that have the same ones.
  struct Shard {
    double parameters;
    double updated;
    std::int64_t copies;
  };

  std::int64_t least_micro_batch() const { return std::max<std::int64_t>(workload_.micro_batch, 1); }

  /// Every data-parallel replica needs a micro-batch of its own.
  void check_batch() const {
    const std::int64_t least = copies_ * least_micro_batch();
    if (workload_.batch >= least) return;
    const std::string need = copies_ > 1 ? fmt::format("{}, whose {} data-parallel replicas each need ",
                                                       describe(plan_), with_commas(copies_))
                                         : "";
    throw Infeasible(
        Obstacle::Plan,
        fmt::format("a batch of {} is too small for {}a micro-batch of {}; give a 'batch' of {} or more",
                    with_commas(workload_.batch), need, with_commas(least_micro_batch()),
                    with_commas(least)));
  }

  bool fits(std::int64_t micro, workload::Recompute recompute) const {
    return memory(micro, recompute).total() <= chip_.dram.size * workload_.usable_memory;
  }

  workload::Recompute least_recomputation(std::int64_t micro) const {
    if (workload_.recompute != workload::Recompute::Least) return workload_.recompute;
    for (const workload::Recompute recompute : {workload::Recompute::None, workload::Recompute::Selective})
      if (fits(micro, recompute) || !job_.model.transformer) return recompute;
    return workload::Recompute::Full;
  }

  double own_share(const Shard& shard, workload::Sharding from) const {
    return workload_.sharding >= from ? 1.0 / shard.copies : 1;
  }
  double element_bytes() const { return bytes_of(numerics_.activations); }

  MemoryUse memory(std::int64_t micro, workload::Recompute recompute) const {
    MemoryUse use;
    for (const Shard& shard : shards_) {
      use.weights +=
          Bytes{shard.parameters * element_bytes() * own_share(shard, workload::Sharding::Weights)};
      use.state +=
          Bytes{shard.parameters * (gradient_bytes * own_share(shard, workload::Sharding::Gradients) +
                                    optimiser_bytes * own_share(shard, workload::Sharding::Optimiser))};
    }
    const workload::OperatorGraph graph = sample_graph(job_, plan_, micro);
    const std::vector<workload::OperatorGraph::Id> last = graph.last_readers();
    double kept = 0;
    double passing = 0;
    for (workload::OperatorGraph::Id id = 0; id < last.size(); ++id) {
      const workload::Operator& op = graph.operators()[id];
      // No gradient needs what a collective or a residual takes in, nor whole rows that chips can gather
      // again.
      const workload::Operator& reader = graph.operators()[last[id]];
      const bool is_summed = reader.collective && reader.collective->op != engine::CollectiveOp::AllGather;
      if (is_summed || (op.collective && op.collective->op != engine::CollectiveOp::AllReduce)) continue;
      if (is_recomputed(op, recompute) || op.part == workload::Part::Head) {
        passing += op.output_elements * op.steps;
      } else {
        kept += op.output_elements * op.calls();
      }
    }
    if (const workload::Transformer* shape = job_.model.transformer.get();
        shape != nullptr && recompute == workload::Recompute::Full)
      kept += static_cast<double>(shape->layers()) * micro * workload_.sequence * shape->width /
              (workload_.sequence_parallel ? plan_.tensor : 1);
    const auto stages = static_cast<double>(plan_.pipeline);
    const double under_way =
        std::min<double>(ceil_div(samples_, micro),
                         stages + (workload_.interleave > 1 ? (stages - 1) / workload_.interleave : 0));
    use.activations = Bytes{(kept * stages_.fullest * under_way + passing) * element_bytes()};
    return use;
  }

  Seconds exchange(engine::CollectiveOp op, double bytes_each) const {
    Seconds time;
    for (const Shard& shard : shards_)
      if (shard.parameters > 0)
        time += runner_
                    .time("", {op, shard.copies, Bytes{shard.updated * bytes_each},
                               plan_.tensor * (copies_ / shard.copies)})
                    .each.times[0];
    return time;
  }

  /// What the passes do not hide of the exchanges between copies.
  Seconds exposed(Seconds forward, Seconds backward, double passes) const {
    const auto beyond = [](Seconds time, Seconds cover) { return std::max(Seconds{}, time - cover); };
    if (workload_.sharding == workload::Sharding::None)
      return beyond(exchange(engine::CollectiveOp::AllReduce, gradient_bytes), backward);
    const Seconds gradients = exchange(engine::CollectiveOp::ReduceScatter, gradient_bytes);
    const Seconds weights = exchange(engine::CollectiveOp::AllGather, element_bytes());
    if (workload_.sharding == workload::Sharding::Weights)
      return (beyond(weights, forward) + beyond(weights + gradients, backward)) * passes;
    return beyond(gradients, backward) * (workload_.sharding == workload::Sharding::Gradients ? passes : 1) +
           beyond(weights, forward);
  }

  Outcome step(std::int64_t micro, workload::Recompute recompute) const {
    workload::OperatorGraph graph = sample_graph(job_, plan_, micro);
    repeat_sends(graph, workload_.interleave);
    const std::vector<TimedOperator> forward = runner_.time(graph, numerics_, Keep::Nothing);
    const std::vector<TimedOperator> backward =
        runner_.time(workload::backward_of(graph), numerics_, Keep::Nothing);
    std::vector<TimedOperator> again = forward;
    std::erase_if(again, [&](const TimedOperator& timed) { return !is_recomputed(timed.op, recompute); });
    PassLoad whole;
    whole.add(forward);
    whole.add(again);
    whole.add(backward);
    const double forward_share = total_of(forward).times[0] / whole.total().times[0];

    // In a full pipeline, the mean chip does its stage's share of a pass and then waits for the busiest.
    const double share = 1.0 / plan_.pipeline;
    const TimedOperator wait = pipeline_wait(whole.wait(stages_, plan_.pipeline).as_wait(share));
    engine::Load pass = wait.each;
    pass.add(whole.total(), share);
    const engine::OperatingPoint point = engine::operating_point_of(pass, runner_.machine());

    const auto passes = static_cast<double>(ceil_div(samples_, micro));
    double updated = 0;
    for (const Shard& shard : shards_)
      updated += shard.updated * own_share(shard, workload::Sharding::Optimiser);
    workload::OperatorGraph optimiser;
    optimiser.add(workload::optimiser_step(std::max(updated, 1.0)));
    std::vector<TimedOperator> rest = runner_.time(std::move(optimiser), numerics_, Keep::Nothing);
    // Pacing the waits will stretch them by the software's share.
    const Seconds each = point.time * runner_.machine().software_share;
    // While the pipeline fills and drains, one micro-batch goes through all the stages but the busiest.
    const double other_stages = whole.total().times[0] / pass.times[0] - 1;
    rest.push_back(waiting("pipeline_bubble", each * (other_stages / workload_.interleave),
                           engine::Bottleneck::Latency));
    rest.push_back(waiting("exchange_gradients",
                           exposed(each * forward_share, each * (1 - forward_share), passes),
                           engine::Bottleneck::Links));
    engine::Load all = total_of(rest);
    const engine::OperatingPoint between = engine::operating_point_of(all, runner_.machine());
    all.add(pass, passes);

    const Seconds time = point.time * passes + between.time;
    const workload::Transformer* shape = job_.model.transformer.get();
    const double units = shape != nullptr && shape->image.side == 0 ? workload_.sequence : 1;
    return {.plan = plan_,
            .batch = static_cast<double>(workload_.batch),
            .perf = workload_.batch * units / time.value,
            .time = time,
            .memory = memory(micro, recompute),
            .mean_power = (point.energy * passes + between.energy) / time,
            .peak_power = all.peak,
            .bottlenecks = all.bottlenecks,
            .explain =
                [=] {
                  std::vector<OperatorRun> runs;
                  add_runs(runs, forward, "forward.", passes * share, point.period);
                  add_runs(runs, again, "recompute.", passes * share, point.period);
                  add_runs(runs, backward, "backward.", passes * share, point.period);
                  add_runs(runs, {wait}, "", passes, point.period);
                  add_runs(runs, rest, "", 1, between.period);
                  return runs;
                },
            .micro_batch = micro,
            .recompute = recompute,
            .utilisation = 3 * sample_graph(job_, {}, 1).macs() * workload_.batch /
                           (peak_macs() * plan_.chips() * time.value)};
  }

  double peak_macs() const {
    const hardware::MatrixUnits& units = chip_.core.matrix;
    if (units.supports(numerics_.products)) return chip_.peak_macs(numerics_.products);
    for (const ElementType wider : {ElementType::Bf16, ElementType::Fp16})
      if (bits_of(numerics_.products) <= 16 && units.supports(wider)) return chip_.peak_macs(wider);
    return chip_.cores * chip_.core.lanes() * chip_.clock.value;
  }

  const workload::Job& job_;
  const workload::Workload& workload_;
  workload::Parallelism plan_;
  GraphRunner& runner_;
  const hardware::Chip& chip_;
  workload::Numerics numerics_;
  std::int64_t copies_;
  /// For each copy.
  std::int64_t samples_;
  Stages stages_;
  std::vector<Shard> shards_;
};

}  // namespace

Outcome train(const workload::Job& job, const workload::Parallelism& plan, GraphRunner& runner) {
  return Trainer(job, plan, runner).run();
}

void check_training_room(const workload::Job& job, const workload::Parallelism& plan, GraphRunner& runner) {
  Trainer(job, plan, runner).check_room();
}

}  // namespace tcosim::system
