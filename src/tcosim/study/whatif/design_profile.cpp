#include "tcosim/study/whatif/design_profile.hpp"

#include <algorithm>
#include <numeric>

#include "tcosim/system/search/tasks.hpp"

namespace tcosim::study {
namespace {

/// A limit binds once this fraction of it is used, as searches stop short of it and batches are whole.
constexpr double nearly_all = 0.85;
constexpr double least_slowing = 1.01;

BatchLimit batch_limit_of(const PoolRun& pool_run) {
  const workload::Workload& work = pool_run.job->workload;
  const system::Outcome& outcome = pool_run.pool.outcome;
  if (work.pinned_load()) return BatchLimit::Given;
  if (workload::offered_rate(*pool_run.job)) return BatchLimit::Load;

  EnumArray<BatchLimit, double> strain;
  strain[BatchLimit::Ttft] = system::slo_ratio(outcome.judged(outcome.ttft), work.slo.ttft);
  strain[BatchLimit::Tpot] = system::slo_ratio(outcome.judged(outcome.tpot), work.slo.tpot);
  strain[BatchLimit::Latency] = system::slo_ratio(outcome.latency.tail, work.slo.latency);
  strain[BatchLimit::Memory] =
      outcome.memory.total() / system::usable_memory(*pool_run.job, pool_run.pool.device->runner);
  strain[BatchLimit::NoGain] = nearly_all;
  return strain.largest();
}

}  // namespace

Feasible<system::Outcome> PoolRun::rerun(const workload::Job& changed, const workload::Mesh& plan,
                                         bool is_closed_loop) const {
  return system::run_task(changed, plan, pool.device->runner, pool.role, {.is_closed = is_closed_loop});
}

DesignProfile::DesignProfile(const RankedDesign& ranked_design, double kernel_speed)
    : RankedDesign(ranked_design) {
  const hardware::ChipDescription chip = design();
  Trial trial = result.trial;
  if (kernel_speed != 1) trial.scrutiny = system::Scrutiny::Screened;
  std::vector<system::Deployment> deployments =
      DesignSimulator(study, chip, hardware::Silicon(chip),
                      kernels ? system::Workspace{kernels} : system::Workspace{}, kernel_speed)
          .deployments(trial);
  for (std::size_t i = 0; i < deployments.size(); ++i) {
    const workload::Job& job = study.jobs[i];
    for (system::Pool& pool : deployments[i].pools) {
      const bool is_own = !(pool.role == system::Role::Prefill ? job.prefill_chip : job.decode_chip);
      const workload::Job* own_job = pool.job.get();
      pool_runs.push_back(
          {own_job, std::move(pool), deployments.size() > 1 ? job.workload.weight : 1, is_own});
    }
  }
}

PerformanceLimits DesignProfile::binding() const {
  const PoolRun& pool_run = *std::ranges::max_element(pool_runs, {}, [](const PoolRun& each) {
    const system::Outcome& outcome = each.pool.outcome;
    return std::pair{each.is_own, each.weight * outcome.plan.chips() / outcome.perf};
  });
  const system::Outcome& outcome = pool_run.pool.outcome;
  EnumArray<engine::Bottleneck, double> chip_time;
  for (const PoolRun& each : pool_runs)
    if (each.is_own == pool_run.is_own) add_chip_time(each.pool.outcome, each.weight, chip_time);
  const engine::Bottleneck bottleneck = chip_time.largest();
  const double all = std::accumulate(chip_time.values.begin(), chip_time.values.end(), 0.0);
  Seconds at_own_clock;
  Seconds at_the_cap;
  for (const auto& [timed, calls, time] : outcome.explain()) {
    at_own_clock += timed.each.times[0] * calls;
    at_the_cap += time;
  }
  return {bottleneck, chip_time[bottleneck] / all, batch_limit_of(pool_run),
          at_the_cap > at_own_clock * least_slowing};
}

}  // namespace tcosim::study
