#include "tcosim/system/timeline/outcome.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/engine/power/energy.hpp"

namespace tcosim::system {

void add_runs(std::vector<OperatorRun>& runs, const std::vector<TimedOperator>& operators,
              const std::string& prefix, double times, double period) {
  for (const TimedOperator& timed : operators) {
    const double calls = timed.op.calls() * times;
    if (calls * timed.each.times[0].value <= 0) continue;
    runs.push_back({timed, calls, timed.each.time_at(period) * calls});
    runs.back().timed.op.name.insert(0, prefix);
  }
}

TimedOperator pipeline_wait(const engine::Load& wait) {
  return waiting("pipeline_wait", Resource::Link, wait);
}

void Outcome::multiply(double copies) {
  plan.data = std::llround(plan.data * copies);
  for (double* total : {&batch, &perf, &requests_per_second}) *total *= copies;
}

double Outcome::strain(const workload::Slo& slo) const {
  return std::max({slo_ratio(judged(ttft), slo.ttft), slo_ratio(judged(tpot), slo.tpot),
                   slo_ratio(latency.tail, slo.latency)});
}

Watts mean_power(const hardware::Machine& machine, Watts busy, double share) {
  const Watts resting = machine.idle_power;
  return share >= 1 ? busy : resting + (busy - resting) * share;
}

Bytes usable_memory(const workload::Job& job, const GraphRunner& runner) {
  static const engine::Server ideal;
  const bool serves = job.workload.kind() == workload::TaskKind::Serve;
  const auto& dram = runner.machine().chip.memory.dram();
  return dram.size * (dram.visible *
                      job.workload.usable_memory.value_or((serves ? runner.server() : ideal).usable_memory));
}

std::optional<Infeasible> check_memory(const MemoryUse& use, const workload::Job& job,
                                       const GraphRunner& runner, const workload::Mesh& plan,
                                       const std::string& what) {
  const hardware::Architecture& chip = runner.machine().chip;
  const Bytes usable = usable_memory(job, runner);
  if (use.total() <= usable) return std::nullopt;
  const std::string state =
      use.state.value == 0
          ? ""
          : fmt::format(
                "{} {}, ",
                job.workload.kind() == workload::TaskKind::Train ? "gradients and optimiser" : "KV cache",
                to_string(use.state));
  return Infeasible{
      Obstacle::Memory,
      fmt::format("{} needs {} {}for {} (weights {}, {}activations {}{}), but {} of {}'s {} are usable",
                  job.model.name, to_string(use.total()),
                  plan.chips() > 1 ? fmt::format("on each of {} ", describe(plan)) : "", what,
                  to_string(use.weights), state, to_string(use.activations),
                  use.far.value > 0 ? fmt::format(", less {} in far memory", to_string(use.far)) : "",
                  to_string(usable), chip.name, to_string(chip.memory.dram().size))};
}

std::optional<Infeasible> check_target(Seconds time, std::optional<Seconds> target,
                                       const hardware::Architecture& chip, const workload::Mesh& plan,
                                       const std::string& what) {
  if (!target || time <= *target) return std::nullopt;
  return Infeasible{Obstacle::Target,
                    fmt::format("on {}, {} takes {} {}, but the target is {}", describe(plan), chip.name,
                                to_string(time), what, to_string(*target)),
                    time / *target};
}

}  // namespace tcosim::system
