#include "tcosim/study/whatif/profile.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace tcosim {
namespace {

/// Multiples of the target, and of the batch.
constexpr std::array targets{0.15, 0.25, 0.35, 0.5, 0.75, 1.0, 1.5, 2.0};
constexpr std::array batches{1.0 / 64, 1.0 / 16, 0.25, 0.5, 1.0, 2.0, 4.0};

EnumArray<Drain, Watts> power_of(const Machine& machine, const Activity& done, Seconds time, Watts mean) {
  const Energies& each = machine.energy;
  EnumArray<Drain, Joules> energy{{Joules{}, each.lane_op * done.lane_ops, each.scratchpad * done.scratchpad,
                                   each.transfer * done.transferred, each.dram * done.dram,
                                   machine.idle_power * (time / machine.software_share)}};
  for (const ElementType type : values_of<ElementType>())
    energy[Drain::Matrix] += each.mac[type] * done.matrix_macs[type];
  const Joules all = std::accumulate(energy.values.begin(), energy.values.end(), Joules{});
  EnumArray<Drain, Watts> power;
  for (const Drain drain : values_of<Drain>()) power[drain] = mean * (energy[drain] / all);
  return power;
}

/// Under arrivals the target moves, and the load follows; in a closed loop the batch does.
Profile::Curve curve_of(const Duty& duty) {
  const Workload& given = duty.job->workload;
  const Outcome& own = duty.pool.outcome;
  const bool serves = given.task == Task::Serve;
  const bool is_first_token =
      serves && duty.pool.role == Role::Both &&
      (own.tpot.mean.value == 0 || (given.slo.tpot.value == 0 && given.slo.ttft.value > 0));
  const auto latency = !serves ? &Outcome::latency : is_first_token ? &Outcome::ttft : &Outcome::tpot;
  const auto target = !serves          ? &Workload::Targets::latency
                      : is_first_token ? &Workload::Targets::ttft
                                       : &Workload::Targets::tpot;
  const auto point = [&](const Outcome& outcome) {
    return Profile::Point{(outcome.*latency).tail, outcome.perf / outcome.plan.chips(), outcome.batch};
  };
  Profile::Curve curve{!serves          ? "latency"
                       : is_first_token ? "time to the first token"
                                        : "time for each token",
                       given.slo.*target, point(own)};
  if (!own.is_closed_loop) curve.measure += fmt::format(" for {:g}% of arrivals", 100 * given.slo.quantile());

  Job job = *duty.job;
  Workload& work = job.workload;
  work.concurrency = 0;
  if (own.is_closed_loop) work.slo = {};
  for (const double multiple : own.is_closed_loop ? std::span<const double>(batches) : targets) {
    if (own.is_closed_loop) {
      const std::int64_t batch = std::max<std::int64_t>(1, std::llround(own.batch * multiple));
      if (std::exchange(work.batch, batch) == batch && !curve.points.empty()) continue;
    } else {
      work.slo.*target = (curve.target.value > 0 ? curve.target : curve.chosen.latency) * multiple;
    }
    try {
      curve.points.push_back(point(duty.rerun(job, own.plan, true)));
    } catch (const Infeasible&) {
      continue;
    }
  }
  return curve;
}

}  // namespace

Profile profile_of(const Duty& duty) {
  const Machine& machine = duty.pool.site->silicon.machine;
  const Chip& chip = machine.chip;
  const std::vector<OperatorRun> runs = duty.pool.outcome.explain();
  Activity done;
  Seconds time;
  for (const OperatorRun& run : runs) {
    done.add(run.timed.activity, run.calls);
    time += run.time;
  }
  double peak_macs = chip.core.lanes() * chip.cores * chip.clock.value;
  for (const ElementType type : values_of<ElementType>())
    if (done.matrix_macs[type] > 0) peak_macs = std::max(peak_macs, chip.peak_macs(type));

  Profile profile{.peak_ops_per_second = 2 * peak_macs,
                  .peak_bandwidth = chip.dram.bandwidth,
                  .power = power_of(machine, done, time, duty.pool.outcome.mean_power)};
  for (const auto& [timed, calls, own] : runs) {
    const double rate = calls / own.value;
    const double macs = timed.activity.macs > 0 ? timed.activity.macs : timed.activity.lane_macs;
    profile.operators.push_back({timed.op.name, timed.each.bounds.largest(), own / time, 2 * macs * rate,
                                 timed.activity.dram.value * rate});
  }
  std::ranges::stable_sort(profile.operators, std::greater{}, &Profile::Share::share);
  if (duty.job->workload.task != Task::Train && duty.pool.role != Role::Prefill)
    profile.curve = curve_of(duty);
  return profile;
}

}  // namespace tcosim
