#include "tcosim/study/whatif/design_profile.hpp"

#include <algorithm>
#include <numeric>

#include "tcosim/system/inference/inference.hpp"
#include "tcosim/system/serving/serving.hpp"
#include "tcosim/system/training/training.hpp"

namespace tcosim {
namespace {

/// Searches stop a little short of a limit, and batches are whole.
constexpr double nearly_all = 0.85;
constexpr double least_slowing = 1.01;

BatchLimit batch_limit_of(const Duty& duty) {
  const Workload& work = duty.job->workload;
  const Outcome& outcome = duty.pool.outcome;
  if (work.batch + work.concurrency > 0) return BatchLimit::Given;
  if (offered_rate(*duty.job) > 0) return BatchLimit::Load;
  const auto used = [](Seconds time, Seconds target) { return target.value > 0 ? time / target : 0; };
  EnumArray<BatchLimit, double> strain;
  strain[BatchLimit::FirstToken] = used(outcome.ttft.tail, work.slo.ttft);
  strain[BatchLimit::EachToken] = used(outcome.tpot.tail, work.slo.tpot);
  strain[BatchLimit::Latency] = used(outcome.latency.tail, work.slo.latency);
  strain[BatchLimit::Memory] =
      outcome.memory.total() / (duty.pool.site->description.chip.dram.size * work.usable_memory);
  strain[BatchLimit::NoGain] = nearly_all;
  return strain.largest();
}

}  // namespace

Outcome Duty::rerun(const Job& changed, const Parallelism& plan, bool is_closed_loop) const {
  GraphRunner& runner = pool.site->runner;
  if (changed.workload.task == Task::Serve)
    return serve_steadily(changed, plan, runner, pool.role, {.is_closed = is_closed_loop});
  return changed.workload.task == Task::Infer ? infer(changed, plan, runner) : train(changed, plan, runner);
}

Specimen::Specimen(const Entrant& entrant, const KernelLibrary& library) : Entrant(entrant) {
  std::vector<Deployment> deployments = Trial(study, design(), library).deployments();
  for (std::size_t i = 0; i < deployments.size(); ++i) {
    const Job& job = study.jobs[i];
    for (Pool& pool : deployments[i].pools) {
      const bool is_own = !(pool.role == Role::Prefill ? job.prefill_chip : job.decode_chip);
      duties.push_back({&job, std::move(pool), deployments.size() > 1 ? job.workload.weight : 1, is_own});
    }
  }
}

bool Specimen::has_given_load() const {
  return std::ranges::any_of(study.jobs, [](const Job& job) { return offered_rate(job) > 0; });
}

Binding Specimen::binding() const {
  const Duty& duty = *std::ranges::max_element(duties, {}, [](const Duty& each) {
    const Outcome& outcome = each.pool.outcome;
    return std::pair{each.is_own, each.weight * outcome.plan.chips() / outcome.perf};
  });
  const Outcome& outcome = duty.pool.outcome;
  const Bound bound = outcome.bounds.largest();
  const Seconds all = std::accumulate(outcome.bounds.values.begin(), outcome.bounds.values.end(), Seconds{});
  Seconds at_own_clock;
  Seconds at_the_cap;
  for (const auto& [timed, calls, time] : outcome.explain()) {
    at_own_clock += timed.each.times[0] * calls;
    at_the_cap += time;
  }
  return {bound, outcome.bounds[bound] / all, batch_limit_of(duty),
          at_the_cap > at_own_clock * least_slowing};
}

}  // namespace tcosim
