#include "tcosim/study/whatif/speed_causes.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/study/whatif/shares.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/search/tasks.hpp"

namespace tcosim::study {
namespace {

/// Lifts the memory limit, since an intermediate step between the two designs need not fit.
constexpr double boundless_memory = 1e6;

/// The chip-seconds that one unit of work takes, by operator.
struct ChipTime {
  struct Part {
    Seconds time;
    engine::Bottleneck bottleneck = engine::Bottleneck::Latency;
  };

  std::map<std::string, Part> operators;
  double total = 0;
};

bool can_take_plans(const DesignProfile& chips, const DesignProfile& of) {
  return std::ranges::equal(chips.pool_runs, of.pool_runs, [](const PoolRun& own, const PoolRun& other) {
    workload::Job job = *own.job;
    workload::Workload& work = job.workload;
    if (work.kind() != other.job->workload.kind()) return false;
    work.pins = {.chips = work.pins.chips};
    const workload::Mesh& wanted = other.pool.outcome.plan;
    const auto is_wanted = [&](const workload::Mesh& plan) { return describe(plan) == describe(wanted); };
    return is_wanted(own.pool.outcome.plan) ||
           std::ranges::any_of(
               system::plans_for(job, own.pool.device->description.chip, wanted.chips(), true), is_wanted);
  });
}

/// Times the workload and hardware of `chips`, with the plans of `plans` and the batch sizes of `batches`.
Feasible<ChipTime> time_of(const DesignProfile& chips, const DesignProfile& plans,
                           const DesignProfile& batches, bool is_mature = true) {
  ChipTime all;
  for (std::size_t i = 0; i < chips.pool_runs.size(); ++i) {
    const PoolRun& pool_run = chips.pool_runs[i];
    const system::Outcome& load = batches.pool_runs[i].pool.outcome;
    workload::Job job = *pool_run.job;
    workload::Workload& work = job.workload;
    work.slo = {};
    if (auto* serving = std::get_if<workload::Serving>(&work.task)) {
      serving->concurrency.reset();
      // Settings that the search chose go with the batch.
      if (pool_run.job->searches_load())
        std::tie(serving->chunk_tokens, serving->hold_prompts) =
            std::tie(load.chunk_tokens, load.hold_prompts);
    }
    work.usable_memory = boundless_memory;
    const workload::Mesh& plan = plans.pool_runs[i].pool.outcome.plan;
    // In inference each data-parallel replica keeps its own batch; in training they split one global batch.
    const double copies =
        work.kind() == workload::TaskKind::Train ? 1 : static_cast<double>(plan.data) / load.plan.data;
    work.batch = std::max<std::int64_t>(1, std::llround(load.batch * copies));
    if (const system::Outcome& planned = plans.pool_runs[i].pool.outcome; planned.training && load.training) {
      workload::Training training = *planned.training;
      std::tie(training.micro_batch, training.recompute, training.recomputed_layers) =
          std::tie(load.training->micro_batch, load.training->recompute, load.training->recomputed_layers);
      work.task = training;
      work.context_method = planned.context_method;
    }
    const system::GraphRunner& own = pool_run.pool.device->runner;
    const system::GraphRunner runner =
        is_mature && own.kernel_quality() != 1 ? own.with_kernel_quality(1) : own;
    const bool is_in_step = load.is_closed_loop &&
                            (!pool_run.job->searches_load() || pool_run.pool.role == system::Role::Prefill);
    const Feasible<system::Outcome> rerun =
        system::run_task(job, plan, runner, pool_run.pool.role, {.is_closed = is_in_step});
    if (!rerun) return rerun.why();
    const system::Outcome& outcome = *rerun;
    const std::vector<system::OperatorRun> runs = outcome.explain();
    Seconds listed;
    for (const system::OperatorRun& run : runs) listed += run.time;
    const Seconds each{pool_run.weight * outcome.plan.chips() / outcome.perf};
    all.total += each.value;
    const std::string prefix = chips.study.jobs.size() > 1 ? work.name + ": " : "";
    for (const system::OperatorRun& run : runs) {
      ChipTime::Part& part = all.operators[prefix + run.timed.op.name];
      part = {part.time + each * (run.time / listed), run.timed.each.bottlenecks.largest()};
    }
  }
  return all;
}

std::vector<Reason> operator_causes(ChipTime before, ChipTime after) {
  for (const auto& [name, part] : before.operators) after.operators.try_emplace(name);
  const auto in_words = [](const ChipTime::Part& part) {
    return part.time.value == 0 ? "none"
                                : fmt::format("{}, {}", to_string(part.time), name_of(part.bottleneck));
  };
  std::vector<Reason> causes;
  for (const auto& [name, now] : after.operators) {
    const ChipTime::Part& then = before.operators[name];
    causes.push_back({Reason::Kind::Operator, name,
                      factor_of((now.time - then.time).value, before.total, after.total), in_words(then),
                      in_words(now)});
  }
  return causes;
}

template <class Describe>
Reason step(std::string name, double factor, const DesignProfile& before, const DesignProfile& after,
            Describe in_words) {
  const auto all = [&](const DesignProfile& side) {
    std::vector<std::string> texts;
    texts.reserve(side.pool_runs.size());
    for (const PoolRun& pool_run : side.pool_runs) texts.push_back(in_words(pool_run.pool.outcome));
    return fmt::format("{}", fmt::join(texts, " and "));
  };
  return {Reason::Kind::Deployment, std::move(name), factor, all(before), all(after)};
}

std::string batch_in_words(const system::Outcome& outcome) {
  if (!outcome.training) return with_commas(std::max(1.0, outcome.batch / outcome.plan.data));
  return fmt::format("{} ({} at a time, recomputing {})", with_commas(outcome.batch),
                     outcome.training->micro_batch.value_or(1), name_of(outcome.training->recompute));
}

}  // namespace

double first_day_speed(const DesignProfile& design) {
  if (std::ranges::all_of(design.pool_runs,
                          [](const PoolRun& each) { return each.pool.device->runner.kernel_quality() == 1; }))
    return 1;
  return time_of(design, design, design).or_throw().total /
         time_of(design, design, design, false).or_throw().total;
}

std::vector<Reason> speed_causes(const DesignProfile& before, const DesignProfile& after) {
  const ChipTime first = time_of(before, before, before).or_throw();
  const ChipTime last = time_of(after, after, after).or_throw();
  if (!can_take_plans(after, before)) return operator_causes(first, last);
  const Feasible<ChipTime> on_old_plan = time_of(after, before, before);
  if (!on_old_plan) return operator_causes(first, last);
  std::vector<Reason> causes = operator_causes(first, *on_old_plan);
  // At a fixed request rate the batch size only follows from the speed, so it explains nothing.
  if (before.has_given_load() || after.has_given_load()) return causes;
  const Feasible<ChipTime> at_old_batch = time_of(after, after, before);
  if (!at_old_batch) return operator_causes(first, last);
  causes.push_back(step("chips", on_old_plan->total / at_old_batch->total, before, after,
                        [](const system::Outcome& outcome) { return describe(outcome.plan); }));
  causes.push_back(step("batch", at_old_batch->total / last.total, before, after, batch_in_words));
  return causes;
}

}  // namespace tcosim::study
