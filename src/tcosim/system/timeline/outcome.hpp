#pragma once

#include <functional>

#include "tcosim/system/timeline/pipeline.hpp"
#include "tcosim/workload/job/job.hpp"

namespace tcosim::system {

/// An operator's part in a round, a pass or a step, on one chip.
struct OperatorRun {
  TimedOperator timed;
  double calls;
  /// Of all calls, at the clock that the power cap allows.
  Seconds time;
};

/// Adds operators that run `times` times at this pace.
void add_runs(std::vector<OperatorRun>& runs, const std::vector<TimedOperator>& operators,
              const std::string& prefix, double times, double period);
/// The time that a pass spends waiting for the busiest stage of its pipeline.
TimedOperator pipeline_wait(const engine::Load& wait);

struct Latency {
  Seconds mean;
  /// At the workload's percentile, and at the 99th.
  Seconds tail;
  Seconds p99;

  static Latency always(Seconds time) { return {time, time, time}; }
};

/// Of the fullest chip.
struct MemoryUse {
  Bytes weights;
  /// The KV cache, or the gradients and the optimiser's state.
  Bytes state;
  Bytes activations;

  Bytes total() const { return weights + state + activations; }
};

/// How a job runs on some chips of one kind.
struct Outcome {
  workload::Mesh plan;
  /// On all of them together; under arrivals, the mean.
  double batch = 0;
  /// Tokens or samples each second.
  double perf = 0;
  /// Of a round in which each request of the batch is served, of a pass, or of a training step.
  Seconds time;
  MemoryUse memory;
  /// Of each chip. The peak is what the hottest kernel would draw if the clock did not fall.
  Watts mean_power;
  Watts peak_power;
  EnumArray<engine::Bottleneck, Seconds> bottlenecks;
  /// Lists the operators of `time`. It needs the job and the runner.
  std::function<std::vector<OperatorRun>()> explain;

  /// How requests came: all the time, in a closed loop, or else at this rate.
  double requests_per_second = 0;
  bool is_closed_loop = true;
  /// Requests that were run iteration by iteration; 0 for the steady-state form.
  std::int64_t simulated = 0;
  Latency ttft;
  Latency tpot;
  Latency latency;

  /// Only in training, as are the rest.
  std::optional<std::int64_t> micro_batch;
  workload::Recompute recompute = workload::Recompute::None;
  /// The multiply-adds of a forward and a backward pass, over the chips' peak.
  double utilisation = 0;
};

/// The mean power of chips that draw `busy` for this share of the time, and otherwise rest.
Watts mean_power(const hardware::Machine& machine, Watts busy, double share);

/// The DRAM that a job may fill on each chip.
Bytes usable_memory(const workload::Job& job, const hardware::Architecture& chip);

/// Says why the job does not fit, if it does not. `what` says for which batch.
[[nodiscard]] std::optional<Infeasible> check_memory(const MemoryUse& use, const workload::Job& job,
                                                     const hardware::Architecture& chip,
                                                     const workload::Mesh& plan, const std::string& what);
/// A time over its target, or 0 if there is no target.
inline double strain_of(Seconds time, std::optional<Seconds> target) { return target ? time / *target : 0; }

/// Says by how much a target is missed, if it is.
[[nodiscard]] std::optional<Infeasible> check_target(Seconds time, std::optional<Seconds> target,
                                                     const hardware::Architecture& chip,
                                                     const workload::Mesh& plan, const std::string& what);

}  // namespace tcosim::system
