#include "tcosim/study/whatif/profile.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace tcosim::study {
namespace {

/// The curve's points, as multiples of the SLO target or of the batch size.
constexpr std::array target_multiples{0.15, 0.25, 0.35, 0.5, 0.75, 1.0, 1.5, 2.0};
constexpr std::array batch_multiples{1.0 / 64, 1.0 / 16, 0.25, 0.5, 1.0, 2.0, 4.0};

EnumArray<engine::PowerComponent, Watts> power_of(const system::GraphRunner& runner,
                                                  const engine::Activity& done, Seconds time, Watts mean) {
  const EnumArray<engine::PowerComponent, Joules> energy =
      engine::energy_by_component(runner.machine(), done, time);
  const Joules all = std::accumulate(energy.values.begin(), energy.values.end(), Joules{});
  EnumArray<engine::PowerComponent, Watts> power;
  for (const engine::PowerComponent component : values_of<engine::PowerComponent>())
    power[component] = mean * (energy[component] / all);
  return power;
}

/// With open-loop arrivals this varies the SLO target, and the load follows; in a closed loop, the batch.
Profile::Curve curve_of(const PoolRun& pool_run) {
  const workload::Workload& given = pool_run.job->workload;
  const system::Outcome& own = pool_run.pool.outcome;
  const bool serves = given.kind() == workload::TaskKind::Serve;
  const bool is_first_token = serves && pool_run.pool.role == system::Role::Both &&
                              (own.tpot.mean.value == 0 || (!given.slo.tpot && given.slo.ttft));
  const auto latency = !serves          ? &system::Outcome::latency
                       : is_first_token ? &system::Outcome::ttft
                                        : &system::Outcome::tpot;
  const auto target = !serves          ? &workload::Slo::latency
                      : is_first_token ? &workload::Slo::ttft
                                       : &workload::Slo::tpot;
  const auto point = [&](const system::Outcome& outcome) {
    return Profile::Point{(outcome.*latency).tail, outcome.perf / outcome.plan.chips(), outcome.batch};
  };
  Profile::Curve curve{!serves          ? "latency"
                       : is_first_token ? "time to the first token"
                                        : "time for each token",
                       given.slo.*target, point(own)};
  if (!own.is_closed_loop) curve.measure += fmt::format(" for {:g}% of arrivals", 100 * given.slo.quantile());

  workload::Job job = *pool_run.job;
  workload::Workload& work = job.workload;
  if (auto* serving = std::get_if<workload::Serving>(&work.task)) serving->concurrency.reset();
  if (own.is_closed_loop) work.slo = {};
  for (const double multiple :
       own.is_closed_loop ? std::span<const double>(batch_multiples) : target_multiples) {
    if (own.is_closed_loop) {
      const std::int64_t batch = std::max<std::int64_t>(1, std::llround(own.batch * multiple));
      if (std::exchange(work.batch, batch) == batch && !curve.points.empty()) continue;
    } else {
      work.slo.*target = curve.target.value_or(curve.chosen.latency) * multiple;
    }
    if (const Feasible<system::Outcome> outcome = pool_run.rerun(job, own.plan, true))
      curve.points.push_back(point(*outcome));
  }
  return curve;
}

}  // namespace

Profile profile_of(const PoolRun& pool_run) {
  const hardware::Machine& machine = pool_run.pool.device->silicon.machine;
  const hardware::Architecture& chip = machine.chip;
  const std::vector<system::OperatorRun> runs = pool_run.pool.outcome.explain();
  engine::Activity done;
  Seconds time;
  for (const system::OperatorRun& run : runs) {
    done.add(run.timed.activity, run.calls);
    time += run.time;
  }
  double peak_macs = chip.compute.peak_lane_macs();
  for (const ElementType type : values_of<ElementType>())
    if (done.matrix_macs[type] > 0) peak_macs = std::max(peak_macs, chip.compute.peak_macs(type));

  Profile profile{
      .peak_ops_per_second = 2 * peak_macs,
      .peak_bandwidth = chip.memory.dram().bandwidth,
      .power = power_of(pool_run.pool.device->runner, done, time, pool_run.pool.outcome.mean_power)};
  for (const auto& [timed, calls, own] : runs) {
    const double rate = calls / own.value;
    const double macs = timed.activity.macs > 0 ? timed.activity.macs : timed.activity.lane_macs;
    profile.operators.push_back({timed.op.name, timed.each.bottlenecks.largest(), own / time, 2 * macs * rate,
                                 timed.activity.dram.value * rate});
  }
  std::ranges::stable_sort(profile.operators, std::greater{}, &Profile::Share::share);
  if (pool_run.job->workload.kind() != workload::TaskKind::Train &&
      pool_run.pool.role != system::Role::Prefill)
    profile.curve = curve_of(pool_run);
  return profile;
}

}  // namespace tcosim::study
