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
/// The search doubles the micro-batch only while that raises throughput by this factor.
constexpr double least_gain = 1.01;

bool is_recomputed(const workload::Operator& op, workload::Recompute recompute) {
  if (recompute == workload::Recompute::Full) return workload::is_in_layers(op.part);
  // Fused attention keeps no scores in the first place.
  return recompute == workload::Recompute::Selective && op.part == workload::Part::Attention &&
         op.weight.empty() && !op.traits().is_attention;
}

struct MicroBatch {
  std::int64_t samples;
  /// The forward pass.
  workload::OperatorGraph graph;
};

/// The data-parallel collectives of one micro-batch: the all-gather of sharded weights (ZeRO/FSDP), and the
/// reduction of gradients.
struct Exchange {
  engine::Load gather_weights;
  engine::Load reduce_gradients;
};

/// The time by which these exchanges lengthen a forward and a backward pass. Both go bucket by bucket, so
/// each starts with the pass that it serves.
Seconds exposed_time(Seconds forward, Seconds backward, const Exchange& exchange, bool gathers_again) {
  const auto on_link = [](const engine::Load& load,
                          workload::OperatorGraph::Id id = workload::OperatorGraph::outside) {
    return TimedOperator{.op = {.is_async = true}, .each = load, .resource = Resource::Link, .id = id};
  };
  const auto computing = [](Seconds time, std::vector<workload::OperatorGraph::Id> inputs = {}) {
    return TimedOperator{.each = engine::Load::waiting(time, engine::Bottleneck::Matrix),
                         .inputs = std::move(inputs)};
  };
  constexpr workload::OperatorGraph::Id gathered = 0;
  const std::array step{on_link(exchange.gather_weights, gathered), computing(forward),
                        on_link(gathers_again ? exchange.gather_weights : engine::Load{}),
                        on_link(exchange.reduce_gradients), computing(backward, {gathered})};
  return step_of(step).bottlenecks[engine::Bottleneck::Links];
}

class Trainer {
 public:
  Trainer(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner)
      : job_(job),
        training_(job.workload.training()),
        batch_(job.workload.batch.value_or(1)),
        plan_(plan),
        runner_(runner),
        chip_(runner.machine().chip),
        numerics_(job.numerics(job.model, chip_)),
        replicas_(plan.data * plan.groups()),
        samples_(ceil_div(batch_, replicas_)) {
    const workload::OperatorGraph graph = *sample_graph(job, plan, 1);
    stages_ = balance_stages(job.model, plan.pipeline, graph);
    // Experts' gradients are reduced only among the replicas that hold the same experts.
    for (const bool of_experts : {false, true}) {
      const auto held = [&](const workload::Operator& op) {
        return Bytes{(op.weights.sharding.is_split[workload::MeshAxis::Expert] && plan.groups() > 1) ==
                             of_experts
                         ? static_cast<double>(op.parameters())
                         : 0};
      };
      // Outside transformers, embedding tables are updated only in the rows that a step looks up.
      const auto touched = [&](const workload::Operator& op) {
        const bool is_sparse = !job.model.transformer && op.kind == workload::OpKind::Gather;
        return is_sparse ? std::min(held(op), Bytes{op.result.elements() * batch_}) : held(op);
      };
      shards_.push_back({on_fullest_stage(graph, stages_, held).value,
                         on_fullest_stage(graph, stages_, touched).value,
                         of_experts ? plan.data : replicas_});
    }
  }

  std::optional<Infeasible> check_fits() const {
    const Feasible<MicroBatch> least = first_micro_batch();
    return least ? std::nullopt : std::optional(least.why());
  }

  Feasible<Outcome> run() const {
    const Feasible<MicroBatch> least = first_micro_batch();
    if (!least) return least.why();
    const workload::Recompute recompute = least_recomputation(*least);
    Feasible<Outcome> best = step(*least, recompute);
    for (std::int64_t samples = 2; best && !training_.micro_batch && samples <= samples_; samples *= 2) {
      const Feasible<MicroBatch> micro = micro_batch_of(samples);
      if (!micro || !fits(*micro, recompute)) break;
      Feasible<Outcome> next = step(*micro, recompute);
      if (!next || next->perf < best->perf * least_gain) break;
      best = std::move(next);
    }
    return best;
  }

 private:
  /// Parameters on one chip, how many of them a step updates, and how many chips hold the same ones.
  struct Shard {
    double parameters;
    double updated;
    std::int64_t replicas;
  };

  std::int64_t least_micro_batch() const { return training_.micro_batch.value_or(1); }

  /// Every data-parallel replica needs a micro-batch of its own.
  std::optional<Infeasible> check_batch() const {
    const std::int64_t least = replicas_ * least_micro_batch();
    if (batch_ >= least) return std::nullopt;
    const std::string need = replicas_ > 1 ? fmt::format("{}, whose {} data-parallel replicas each need ",
                                                         describe(plan_), with_commas(replicas_))
                                           : "";
    return Infeasible{
        Obstacle::Plan,
        fmt::format("a batch of {} is too small for {}a micro-batch of {}; give a 'batch' of {} or more",
                    with_commas(batch_), need, with_commas(least_micro_batch()), with_commas(least))};
  }

  Feasible<MicroBatch> micro_batch_of(std::int64_t samples) const {
    Feasible<workload::OperatorGraph> graph = sample_graph(job_, plan_, samples);
    if (!graph) return graph.why();
    return MicroBatch{samples, std::move(*graph)};
  }

  /// The smallest micro-batch, if the plan has memory for it.
  Feasible<MicroBatch> first_micro_batch() const {
    if (auto too_small = check_batch()) return *too_small;
    Feasible<MicroBatch> least = micro_batch_of(least_micro_batch());
    if (!least) return least;
    if (auto full = check_memory(memory(*least, least_recomputation(*least)), job_, runner_, plan_,
                                 fmt::format("a micro-batch of {}", least->samples)))
      return *full;
    return least;
  }

  bool fits(const MicroBatch& micro, workload::Recompute recompute) const {
    return memory(micro, recompute).total() <= usable_memory(job_, runner_);
  }

  workload::Recompute least_recomputation(const MicroBatch& micro) const {
    if (training_.recompute != workload::Recompute::Least) return training_.recompute;
    for (const workload::Recompute recompute : {workload::Recompute::None, workload::Recompute::Selective})
      if (fits(micro, recompute) || !job_.model.transformer) return recompute;
    return workload::Recompute::Full;
  }

  double own_share(const Shard& shard, workload::ZeroStage from) const {
    return training_.sharding >= from ? 1.0 / shard.replicas : 1;
  }
  double element_bytes() const { return bytes_of(numerics_.activations); }

  MemoryUse memory(const MicroBatch& micro, workload::Recompute recompute) const {
    MemoryUse use;
    for (const Shard& shard : shards_) {
      use.weights +=
          Bytes{shard.parameters * element_bytes() * own_share(shard, workload::ZeroStage::Weights)};
      use.state +=
          Bytes{shard.parameters * (gradient_bytes * own_share(shard, workload::ZeroStage::Gradients) +
                                    optimiser_bytes * own_share(shard, workload::ZeroStage::Optimiser))};
    }
    const workload::OperatorGraph& graph = micro.graph;
    const std::vector<workload::OperatorGraph::Id> last = graph.last_readers();
    double kept = 0;
    double passing = 0;
    for (workload::OperatorGraph::Id id = 0; id < last.size(); ++id) {
      const workload::Operator& op = graph.operators()[id];
      // The backward pass needs neither the input of a collective or a residual, nor activations that an
      // all-gather can rebuild.
      const workload::Operator& reader = graph.operators()[last[id]];
      const bool is_summed = reader.collective && reader.collective->op != engine::CollectiveOp::AllGather;
      if (is_summed || (op.collective && op.collective->op != engine::CollectiveOp::AllReduce)) continue;
      if (is_recomputed(op, recompute) || op.part == workload::Part::Head) {
        passing += op.result.elements() * op.steps;
      } else {
        kept += op.result.elements() * op.calls();
      }
    }
    if (const workload::Transformer* shape = job_.model.transformer.get();
        shape != nullptr && recompute == workload::Recompute::Full)
      kept += static_cast<double>(shape->layers()) * micro.samples * job_.sequence() * shape->width /
              (training_.sequence_parallel ? plan_.tensor : 1);
    const auto stages = static_cast<double>(plan_.pipeline);
    const double under_way =
        std::min<double>(ceil_div(samples_, micro.samples),
                         stages + (training_.interleave > 1 ? (stages - 1) / training_.interleave : 0));
    use.activations = Bytes{(kept * stages_.fullest * under_way + passing) * element_bytes()};
    return use;
  }

  /// One collective over all the parameters that this chip shares with other data-parallel replicas.
  Feasible<engine::Load> exchange(engine::CollectiveOp op, double bytes_each) const {
    engine::Load load;
    for (const Shard& shard : shards_) {
      if (shard.parameters == 0) continue;
      const Feasible<TimedOperator> sent =
          runner_.time("", {op, shard.replicas, Bytes{shard.updated * bytes_each},
                            plan_.tensor * (replicas_ / shard.replicas)});
      if (!sent) return sent.why();
      load.add(sent->each);
    }
    return load;
  }

  /// The exposed time of a step's data-parallel collectives: what its passes do not hide.
  Feasible<Seconds> exposed(Seconds forward, Seconds backward, double passes) const {
    const workload::ZeroStage stage = training_.sharding;
    const bool is_sharded = stage != workload::ZeroStage::None;
    const Feasible<engine::Load> gradients = exchange(
        is_sharded ? engine::CollectiveOp::ReduceScatter : engine::CollectiveOp::AllReduce, gradient_bytes);
    if (!gradients) return gradients.why();
    const Feasible<engine::Load> weights =
        is_sharded ? exchange(engine::CollectiveOp::AllGather, element_bytes()) : engine::Load{};
    if (!weights) return weights.why();
    // Each exchange happens at least once in a step. What is sharded is exchanged for every micro-batch.
    const Exchange once{*weights, *gradients};
    const Exchange others{stage >= workload::ZeroStage::Weights ? *weights : engine::Load{},
                          stage >= workload::ZeroStage::Gradients ? *gradients : engine::Load{}};
    const bool gathers_again = stage == workload::ZeroStage::Weights;
    return exposed_time(forward, backward, once, gathers_again) +
           exposed_time(forward, backward, others, gathers_again) * (passes - 1);
  }

  Feasible<Outcome> step(const MicroBatch& micro, workload::Recompute recompute) const {
    workload::OperatorGraph graph = micro.graph;
    repeat_sends(graph, training_.interleave);
    const Feasible<std::vector<TimedOperator>> timed_forward = runner_.time(graph, numerics_, Keep::Nothing);
    if (!timed_forward) return timed_forward.why();
    const Feasible<std::vector<TimedOperator>> timed_backward =
        runner_.time(workload::backward_of(graph), numerics_, Keep::Nothing);
    if (!timed_backward) return timed_backward.why();
    const std::vector<TimedOperator>& forward = *timed_forward;
    const std::vector<TimedOperator>& backward = *timed_backward;
    std::vector<TimedOperator> again = forward;
    std::erase_if(again, [&](const TimedOperator& timed) { return !is_recomputed(timed.op, recompute); });
    PassLoad whole;
    whole.add(forward);
    whole.add(again);
    whole.add(backward);
    const double forward_share = step_of(forward).times[0] / whole.total().times[0];

    // In a full pipeline, the mean chip does its stage's share of a pass and then waits for the busiest.
    const double share = 1.0 / plan_.pipeline;
    const TimedOperator wait = pipeline_wait(whole.wait(stages_, plan_.pipeline).as_wait(share));
    engine::Load pass = wait.each;
    pass.add(whole.total(), share);
    const Feasible<engine::OperatingPoint> capped = runner_.operating_point(pass);
    if (!capped) return capped.why();
    const engine::OperatingPoint point = *capped;

    const auto passes = static_cast<double>(ceil_div(samples_, micro.samples));
    double updated = 0;
    for (const Shard& shard : shards_)
      updated += shard.updated * own_share(shard, workload::ZeroStage::Optimiser);
    workload::OperatorGraph optimiser;
    optimiser.add(workload::optimiser_step(std::max(updated, 1.0)));
    Feasible<std::vector<TimedOperator>> update =
        runner_.time(std::move(optimiser), numerics_, Keep::Nothing);
    if (!update) return update.why();
    std::vector<TimedOperator>& rest = *update;
    const Seconds each = point.time;
    // While the pipeline fills and drains, one micro-batch goes through all the stages but the busiest.
    const double other_stages = whole.total().times[0] / pass.times[0] - 1;
    rest.push_back(waiting(
        "pipeline_bubble", Resource::Compute,
        engine::Load::waiting(each * (other_stages / training_.interleave), engine::Bottleneck::Latency)));
    const Feasible<Seconds> unhidden = exposed(each * forward_share, each * (1 - forward_share), passes);
    if (!unhidden) return unhidden.why();
    rest.push_back(waiting("exchange_gradients", Resource::Link,
                           engine::Load::waiting(*unhidden, engine::Bottleneck::Links)));
    engine::Load all = step_of(rest);
    const Feasible<engine::OperatingPoint> capped_between = runner_.operating_point(all);
    if (!capped_between) return capped_between.why();
    const engine::OperatingPoint between = *capped_between;
    all.add(pass, passes);

    const Seconds time = point.time * passes + between.time;
    const workload::Transformer* shape = job_.model.transformer.get();
    const double units = shape != nullptr && !shape->image ? job_.sequence() : 1;
    return Outcome{.plan = plan_,
                   .batch = static_cast<double>(batch_),
                   .perf = batch_ * units / time.value,
                   .time = time,
                   .memory = memory(micro, recompute),
                   .mean_power = (point.energy * passes + between.energy) / time,
                   .peak_power = all.peak,
                   .bottlenecks = all.bottlenecks,
                   .launches_per_second = all.launches / time.value,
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
                   .micro_batch = micro.samples,
                   .recompute = recompute,
                   .utilisation = 3 * sample_graph(job_, {}, 1)->macs() * batch_ /
                                  (peak_macs() * plan_.chips() * time.value)};
  }

  double peak_macs() const {
    const hardware::MatrixUnits& units = chip_.compute.core.matrix;
    if (units.supports(numerics_.matmul_dtype)) return chip_.compute.peak_macs(numerics_.matmul_dtype);
    for (const ElementType wider : {ElementType::Bf16, ElementType::Fp16})
      if (bits_of(numerics_.matmul_dtype) <= 16 && units.supports(wider))
        return chip_.compute.peak_macs(wider);
    return chip_.compute.peak_lane_macs();
  }

  const workload::Job& job_;
  const workload::Training& training_;
  std::int64_t batch_;
  workload::Mesh plan_;
  const GraphRunner& runner_;
  const hardware::Architecture& chip_;
  workload::Numerics numerics_;
  std::int64_t replicas_;
  /// Samples in a step, for each data-parallel replica.
  std::int64_t samples_;
  Stages stages_;
  std::vector<Shard> shards_;
};

}  // namespace

Feasible<Outcome> train(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner) {
  return Trainer(job, plan, runner).run();
}

std::optional<Infeasible> check_training_fits(const workload::Job& job, const workload::Mesh& plan,
                                              const GraphRunner& runner) {
  return Trainer(job, plan, runner).check_fits();
}

}  // namespace tcosim::system
