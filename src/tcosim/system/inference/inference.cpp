#include "tcosim/system/inference/inference.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/system/inference/batch_queue.hpp"
#include "tcosim/system/inference/batch_search.hpp"
#include "tcosim/system/timeline/far_placement.hpp"
#include "tcosim/workload/graph/sharding.hpp"
#include "tcosim/workload/graph/tensor_parallel.hpp"

namespace tcosim::system {
namespace {

/// One model's passes on one plan.
class Passes {
 public:
  Passes(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner)
      : job_(job),
        plan_(plan),
        runner_(runner),

        numerics_(job.numerics(job.model, runner.machine().chip)) {
    const workload::OperatorGraph graph = *sample_graph(job, plan, 1);
    stages_ = balance_stages(job.model, plan.pipeline, graph);
    weights_ = WeightsByUse::of(graph, stages_, numerics_);
    each_sample_ = Bytes{graph.peak_live_elements() * bytes_of(numerics_.activations)};
    if (const workload::Transformer* shape = job.model.transformer.get();
        shape != nullptr && !shape->is_decoder())
      cache_ = shape->request_state({job.workload.output_tokens, job.sequence()}, plan, numerics_.cache);
  }

  MemoryUse memory(std::int64_t samples) const {
    return {weights_.all, cache_ * samples, each_sample_ * samples, far().weights()};
  }
  std::optional<Infeasible> check_fits(std::int64_t samples) const {
    return check_memory(memory(samples), job_, runner_, plan_,
                        fmt::format("a batch of {}", with_commas(samples)));
  }
  std::int64_t capacity() const {
    const Bytes room = usable_memory(job_, runner_) - weights_.all + far().weights();
    return std::llround(std::min<double>(workload::batch_limit, std::floor(room / (cache_ + each_sample_))));
  }
  const hardware::Architecture& chip() const { return runner_.machine().chip; }

  /// `reload` is the time to fetch the weights from the host before each pass.
  Feasible<Outcome> run(std::int64_t samples, Keep keep, Seconds reload = {}) const {
    Feasible<workload::OperatorGraph> graph = sample_graph(job_, plan_, samples);
    if (!graph) return graph.why();
    Feasible<std::vector<TimedOperator>> timed = runner_.time(std::move(*graph), numerics_, keep);
    if (!timed) return timed.why();
    std::vector<TimedOperator>& operators = *timed;
    if (!job_.model.transformer && plan_.pipeline > 1) {
      const Feasible<TimedOperator> send = runner_.time(
          "next_stage",
          {engine::CollectiveOp::Send, plan_.pipeline, each_sample_ * samples / 2, plan_.tensor});
      if (!send) return send.why();
      operators.emplace_back(*send).op.steps = plan_.pipeline - 1;
    }
    // A small pinned batch leaves some replicas idle.
    const double replicas =
        std::min(plan_.batches_in_flight(), job_.workload.batch.value_or(plan_.batches_in_flight()));
    PassLoad pass;
    pass.add(operators);
    if (chip().memory.has_far_memory())
      pass.layers.add(
          operators
              .emplace_back(waiting("far_memory", Resource::Dma, far_fetch(operators, samples, pass.layers)))
              .each);
    operators.push_back(
        pipeline_wait(pass.wait(stages_, std::ceil(replicas / (plan_.data * plan_.groups())))));
    operators.insert(operators.begin(), waiting("reload_weights", Resource::Dma,
                                                engine::Load::waiting(reload, engine::Bottleneck::Host)));
    const engine::Load load = step_of(operators);
    const Feasible<engine::OperatingPoint> capped = runner_.operating_point(load);
    if (!capped) return capped.why();
    const engine::OperatingPoint point = *capped;
    const double batch = static_cast<double>(samples) * plan_.batches_in_flight();
    return Outcome{.plan = plan_,
                   .batch = batch,
                   .perf = batch / point.time.value,
                   .time = point.time,
                   .memory = memory(samples),
                   .mean_power = mean_power(runner_.machine(), point.energy / point.time,
                                            replicas / plan_.batches_in_flight()),
                   .peak_power = load.peak,
                   .bottlenecks = load.bottlenecks,
                   .launches_per_second = load.launches / point.time.value,
                   .least_share = load.least / point.time,
                   .explain =
                       [operators = std::move(operators), point] {
                         std::vector<OperatorRun> runs;
                         add_runs(runs, operators, "", 1, point.period);
                         return runs;
                       },
                   .latency = Latency::always(point.time)};
  }

 private:
  FarPlacement far() const {
    return {runner_.machine(), weights_, usable_memory(job_, runner_) - each_sample_ - cache_,
            plan_.pipeline};
  }

  engine::Load far_fetch(std::span<const TimedOperator> operators, std::int64_t samples,
                         const engine::Load& layers) const {
    FarPlacement::Reads reads;
    for (const TimedOperator& timed : operators)
      if (timed.op.kind == workload::OpKind::Gather) {
        const auto width = static_cast<double>(timed.op.size("n"));
        reads.rows += std::max(Bytes{width * bytes_of(numerics_.activations)}, chip().memory.far().page) *
                      (timed.op.result.elements() / width * timed.op.calls());
      }
    if (job_.model.transformer) {
      reads.experts =
          experts_in_use(job_.model, static_cast<double>(samples) * job_.sequence() * plan_.groups());
      reads.layers = job_.model.transformer->layers();
    }
    return far().fetch(reads, layers);
  }

  const workload::Job& job_;
  workload::Mesh plan_;
  const GraphRunner& runner_;

  workload::Numerics numerics_;
  Stages stages_;
  WeightsByUse weights_;
  Bytes cache_;
  Bytes each_sample_;
};

/// The highest load (the mean fill of a batch) at which Poisson arrivals meet the latency target, if a batch
/// runs for `time` once in every `cycle`; 1 with no target.
double load_within(const workload::Slo& slo, double batch, Seconds time, Seconds cycle) {
  if (!slo.latency) return 1;
  return BatchQueue::highest_load(batch, (*slo.latency - time) / cycle, slo.quantile());
}

/// Turns the outcome of full batches into that of random arrivals at this load.
void under_arrivals(Outcome& outcome, Seconds cycle, double load, double quantile) {
  const BatchQueue queue(outcome.batch / outcome.plan.batches_in_flight(), load);
  outcome.is_closed_loop = false;
  outcome.perf = load * outcome.batch / cycle.value;
  outcome.latency = {outcome.time + cycle * queue.mean_wait(), outcome.time + cycle * queue.wait_at(quantile),
                     outcome.time + cycle * queue.wait_at(0.99)};
}

/// One batch of each model that shares a chip, and the time for all of them.
struct Turns {
  std::vector<Outcome> outcomes;
  Seconds cycle;
};

std::int64_t least_batch(const workload::Job& job, const workload::Mesh& plan) {
  return ceil_div(job.workload.batch.value_or(1), plan.batches_in_flight());
}

}  // namespace

Feasible<workload::OperatorGraph> sample_graph(const workload::Job& job, const workload::Mesh& plan,
                                               std::int64_t samples) {
  if (!job.model.transformer) {
    Feasible<workload::OperatorGraph> whole = job.model.network(samples);
    if (!whole || plan.tensor == 1) return whole;
    workload::OperatorGraph split = workload::with_tensor_axes(*whole, plan.tensor);
    if (split.axes().empty())
      throw InputError(
          {},
          fmt::format("{} has no matmul, convolution or table that {} tensor-parallel chips could split",
                      job.model.name, plan.tensor),
          "leave 'tensor_parallel' out");
    return workload::shard(std::move(split), plan);
  }
  const workload::Pass pass = workload::sample_pass(job, samples);
  workload::OperatorGraph graph = workload::build_graph(*job.model.transformer, pass, plan);
  repeat_sends(graph, plan.pipeline);
  return graph;
}

std::optional<Infeasible> check_inference_fits(const workload::Job& job, const workload::Mesh& plan,
                                               const GraphRunner& runner) {
  return Passes(job, plan, runner).check_fits(least_batch(job, plan));
}

Feasible<Outcome> infer(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner) {
  const workload::Slo& slo = job.workload.slo;
  const Passes passes(job, plan, runner);
  const Keep keep = job.model.times_layers_in_isolation ? Keep::Nothing : Keep::All;
  if (auto full = passes.check_fits(least_batch(job, plan))) return *full;
  Feasible<Outcome> outcome = passes.run(least_batch(job, plan), keep);
  if (!outcome) return outcome;
  if (const std::optional<std::int64_t> batch = job.workload.batch) {
    outcome->batch = *batch;
    outcome->perf = *batch / outcome->time.value;
    if (auto missed = check_target(outcome->time, slo.latency, passes.chip(), plan,
                                   fmt::format("for a batch of {}", with_commas(*batch))))
      return *missed;
    return outcome;
  }
  if (auto missed = check_target(outcome->time * (1 + slo.quantile()), slo.latency, passes.chip(), plan,
                                 "for a sample that waits for one other"))
    return *missed;

  const std::int64_t most = passes.capacity();
  const std::int64_t best = best_batch([&](std::int64_t samples) -> Feasible<BatchTrial> {
    const Feasible<Outcome> tried = passes.run(samples, keep);
    if (!tried) return tried.why();
    const Seconds time = tried->time;
    return BatchTrial{samples / time.value, [=, &slo](std::int64_t batch) {
                        batch = std::min(batch, most);
                        return samples > most ? 0 : load_within(slo, batch, time, time) * batch / time.value;
                      }};
  });
  outcome = passes.run(best, keep);
  if (slo.latency)
    under_arrivals(*outcome, outcome->time, load_within(slo, best, outcome->time, outcome->time),
                   slo.quantile());
  return outcome;
}

Feasible<std::vector<Outcome>> infer_in_turns(std::span<const workload::Job> jobs,
                                              std::span<const GraphRunner* const> runners) {
  std::vector<Passes> tenants;
  Bytes weights;
  double heaviest = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (auto full = tenants.emplace_back(jobs[i], workload::Mesh{}, *runners[i]).check_fits(1)) return *full;
    weights += tenants.back().memory(1).weights;
    heaviest = std::max(heaviest, jobs[i].workload.weight);
  }
  const hardware::Architecture& chip = tenants.front().chip();
  const Keep keep = weights <= room_on_chip(chip) ? Keep::All : Keep::Activations;

  // `samples` is the batch of the model with the most demand.
  const auto batch_of = [&](std::size_t i, std::int64_t samples) -> std::int64_t {
    return std::llround(std::ceil(samples * jobs[i].workload.weight / heaviest));
  };
  const auto run_turns = [&](std::int64_t samples) -> Feasible<Turns> {
    bool all_fit = true;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const MemoryUse own = tenants[i].memory(batch_of(i, samples));
      all_fit &= weights + own.state + own.activations <= usable_memory(jobs[i], *runners[i]);
    }
    Turns turns;
    for (const Passes& tenant : tenants) {
      const Bytes reloaded = all_fit ? Bytes{} : tenant.memory(1).weights;
      Feasible<Outcome> turn = tenant.run(batch_of(turns.outcomes.size(), samples), keep,
                                          reloaded / chip.network.scale_out().sustained());
      if (!turn) return turn.why();
      turns.cycle += turn->time;
      turns.outcomes.push_back(std::move(*turn));
    }
    return turns;
  };

  const Feasible<Turns> least = run_turns(1);
  if (!least) return least.why();
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const workload::Slo& slo = jobs[i].workload.slo;
    if (auto missed = check_target(
            least->outcomes[i].time + least->cycle * slo.quantile(), slo.latency, chip, {},
            fmt::format("for a sample of {} that waits for the other models", jobs[i].workload.name)))
      return *missed;
  }

  // The mix is served as fast as its slowest model allows, counted in samples of the one with the most
  // demand.
  Turns best = *run_turns(best_batch([&](std::int64_t samples) -> Feasible<BatchTrial> {
    const Feasible<Turns> tried = run_turns(samples);
    if (!tried) return tried.why();
    return BatchTrial{samples / tried->cycle.value, [&, turns = *tried, samples](std::int64_t larger) {
                        double rate = HUGE_VAL;
                        for (std::size_t i = 0; i < jobs.size(); ++i) {
                          if (batch_of(i, samples) > tenants[i].capacity()) return 0.0;
                          const workload::Workload& workload = jobs[i].workload;
                          const double batch = batch_of(i, larger);
                          rate = std::min(
                              rate, load_within(workload.slo, batch, turns.outcomes[i].time, turns.cycle) *
                                        batch / turns.cycle.value * heaviest / workload.weight);
                        }
                        return rate;
                      }};
  }));
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const workload::Slo& slo = jobs[i].workload.slo;
    Outcome& outcome = best.outcomes[i];
    outcome.perf = outcome.batch / best.cycle.value;
    if (slo.latency)
      under_arrivals(outcome, best.cycle, load_within(slo, outcome.batch, outcome.time, best.cycle),
                     slo.quantile());
  }
  return std::move(best.outcomes);
}

}  // namespace tcosim::system
