#include "tcosim/system/inference.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/base/expression.hpp"
#include "tcosim/system/plan_search.hpp"

namespace tcosim {
namespace {

/// A batch four times as large must give this much more to be tried further.
constexpr double least_gain = 1.03;

/// The mean arrivals that stay within a batch at this quantile.
double arrivals_within(double batch, double quantile) {
  const double z = normal_quantile(quantile);
  return std::pow((std::sqrt(z * z + 4 * batch) - z) / 2, 2);
}

/// One model's passes on one plan.
class Passes {
 public:
  Passes(const Job& job, const Parallelism& plan, GraphRunner& runner, Keep keep)
      : job_(job),
        plan_(plan),
        runner_(runner),
        keep_(keep),
        numerics_(job.numerics(job.model, runner.machine().chip)) {
    const OperatorGraph graph = sample_graph(job, plan, 1);
    weights_ = on_fullest_stage(graph, job.model, plan.pipeline,
                                [&](const Operator& op) { return numerics_.weight_bytes(op); });
    each_sample_ = Bytes{graph.peak_live_elements() * bytes_of(numerics_.activations)};
    if (const Transformer* shape = job.model.transformer.get(); shape != nullptr && !shape->is_decoder())
      cache_ = Bytes{shape->kv_elements(job.workload.sequence + job.workload.output_tokens, plan.tensor) *
                     bytes_of(numerics_.cache)};
  }

  MemoryUse memory(std::int64_t samples) const {
    return {weights_, cache_ * samples, each_sample_ * samples};
  }
  void check_room(std::int64_t samples) const {
    check_memory(memory(samples), job_, chip(), plan_, fmt::format("a batch of {}", with_commas(samples)));
  }
  std::int64_t capacity() const {
    const Bytes room = chip().dram.size * job_.workload.usable_memory - weights_;
    return std::llround(std::min<double>(batch_limit, std::floor(room / (cache_ + each_sample_))));
  }
  const Chip& chip() const { return runner_.machine().chip; }
  void keep(Keep what) { keep_ = what; }

  /// `reload` comes before each pass.
  Outcome run(std::int64_t samples, Seconds reload = {}) const {
    std::vector<TimedOperator> operators = runner_.time(sample_graph(job_, plan_, samples), numerics_, keep_);
    if (!job_.model.transformer && plan_.pipeline > 1)
      operators.push_back(
          runner_.time("next_stage", {CollectiveOp::Send, plan_.pipeline, each_sample_ * samples / 2}));
    stretch_over_stages(operators, job_.model, plan_.pipeline);
    operators.insert(operators.begin(), waiting("reload_weights", reload, Bound::Host));
    const Load load = total_of(operators);
    const Pace pace = pace_of(load, runner_.machine());
    const double batch = static_cast<double>(samples) * plan_.lanes();
    return {.plan = plan_,
            .batch = batch,
            .perf = batch / pace.time.value,
            .time = pace.time,
            .memory = memory(samples),
            .mean_power = pace.energy / pace.time,
            .peak_power = load.peak,
            .bounds = load.bounds,
            .explain =
                [operators = std::move(operators), pace] {
                  std::vector<OperatorRun> runs;
                  add_runs(runs, operators, "", 1, pace.period);
                  return runs;
                },
            .latency = Latency::always(pace.time)};
  }

 private:
  const Job& job_;
  Parallelism plan_;
  GraphRunner& runner_;
  Keep keep_;
  Numerics numerics_;
  Bytes weights_;
  Bytes cache_;
  Bytes each_sample_;
};

/// A sample waits for up to one `cycle`, and then runs.
void under_arrivals(Outcome& outcome, Seconds cycle, double quantile) {
  const double each_lane = outcome.batch / outcome.plan.lanes();
  outcome.is_closed_loop = false;
  outcome.perf = arrivals_within(each_lane, quantile) * outcome.plan.lanes() / cycle.value;
  outcome.latency = {outcome.time + cycle / 2, outcome.time + cycle * quantile, outcome.time + cycle * 0.99};
}

Outcome most_samples(const Passes& passes) {
  Outcome best = passes.run(1);
  for (std::int64_t samples = 1; samples < passes.capacity();) {
    Outcome next = passes.run(samples = std::min(samples * 4, passes.capacity()));
    if (next.perf < best.perf * least_gain) break;
    best = std::move(next);
  }
  return best;
}

/// The largest whole number up to `most` whose strain is at most 1. Small ones are tried first, as they are
/// quick.
std::int64_t largest_batch(std::int64_t most, const std::function<double(double)>& strain) {
  std::int64_t low = 1;
  while (low * 8 < most && strain(low * 8) <= 1) low *= 8;
  return std::llround(largest_within(low, std::min(most, low * 8), 0, strain));
}

}  // namespace

OperatorGraph sample_graph(const Job& job, const Parallelism& plan, std::int64_t samples) {
  if (!job.model.transformer) return job.model.network(samples);
  Pass pass = sample_pass(job, samples);
  pass.splits_sequence = pass.trains && job.workload.sequence_parallel && plan.tensor > 1;
  return build_graph(*job.model.transformer, pass, plan);
}

Outcome infer(const Job& job, const Parallelism& plan, GraphRunner& runner) {
  const Workload& workload = job.workload;
  const Passes passes(job, plan, runner, job.model.runs_layers_apart ? Keep::Nothing : Keep::All);
  const std::int64_t least = std::max<std::int64_t>(1, ceil_div(workload.batch, plan.lanes()));
  passes.check_room(least);
  const Seconds limit = workload.slo.latency;
  if (workload.batch > 0) {
    Outcome outcome = passes.run(least);
    outcome.perf = (outcome.batch = workload.batch) / outcome.time.value;
    check_target(outcome.time, limit, passes.chip(), plan,
                 fmt::format("for a batch of {}", with_commas(workload.batch)));
    return outcome;
  }
  if (limit.value == 0) return most_samples(passes);
  const auto at = [&](double samples) {
    Outcome outcome = passes.run(std::llround(samples));
    under_arrivals(outcome, outcome.time, workload.slo.quantile());
    return outcome;
  };
  check_target(at(1).latency.tail, limit, passes.chip(), plan, "for a sample that waits for one other");
  return at(
      largest_batch(passes.capacity(), [&](double samples) { return at(samples).latency.tail / limit; }));
}

std::vector<Outcome> infer_in_turns(std::span<const Job> jobs, std::span<GraphRunner* const> runners) {
  std::vector<Passes> tenants;
  Bytes weights;
  double heaviest = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    tenants.emplace_back(jobs[i], Parallelism{}, *runners[i], Keep::Activations).check_room(1);
    weights += tenants.back().memory(1).weights;
    heaviest = std::max(heaviest, jobs[i].workload.weight);
  }
  const Chip& chip = tenants.front().chip();
  for (Passes& tenant : tenants) tenant.keep(weights <= room_on_chip(chip) ? Keep::All : Keep::Activations);

  // `samples` is the batch of the model with the most demand.
  std::vector<Outcome> outcomes(jobs.size());
  const auto strain = [&](double samples) {
    const auto batch_of = [&](std::size_t i) {
      return std::llround(std::ceil(samples * jobs[i].workload.weight / heaviest));
    };
    double worst = 0;
    bool all_fit = true;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const MemoryUse own = tenants[i].memory(batch_of(i));
      all_fit &= weights + own.state + own.activations <= chip.dram.size * jobs[i].workload.usable_memory;
      worst = std::max(worst, static_cast<double>(batch_of(i)) / tenants[i].capacity());
    }
    Seconds cycle;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const Bytes reloaded = all_fit ? Bytes{} : tenants[i].memory(1).weights;
      outcomes[i] =
          tenants[i].run(batch_of(i), reloaded / (chip.network.bandwidth * chip.network.efficiency));
      cycle += outcomes[i].time;
    }
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const Workload::Targets& slo = jobs[i].workload.slo;
      outcomes[i].perf = outcomes[i].batch / cycle.value;
      if (slo.latency.value == 0) continue;
      under_arrivals(outcomes[i], cycle, slo.quantile());
      worst = std::max(worst, outcomes[i].latency.tail / slo.latency);
    }
    return worst;
  };
  strain(1);
  for (std::size_t i = 0; i < jobs.size(); ++i)
    check_target(outcomes[i].latency.tail, jobs[i].workload.slo.latency, chip, {},
                 fmt::format("for a sample of {} that waits for the other models", jobs[i].workload.name));
  strain(largest_batch(batch_limit, strain));
  return outcomes;
}

}  // namespace tcosim
