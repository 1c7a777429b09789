#pragma once

#include <functional>

#include "tcosim/system/timeline/pipeline.hpp"
#include "tcosim/workload/job/job.hpp"

namespace tcosim::system {

/// More chips may cure this.
class OutOfMemory : public Infeasible {
 public:
  explicit OutOfMemory(const std::string& reason) : Infeasible(Obstacle::Memory, reason) {}
};

class TargetMissed : public Infeasible {
 public:
  TargetMissed(const std::string& reason, double times_the_target)
      : Infeasible(Obstacle::Target, reason, times_the_target) {}
};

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
/// What is no kernel, such as the host's time.
TimedOperator waiting(std::string name, Seconds time, engine::Bottleneck bottleneck);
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
  workload::Parallelism plan;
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

  std::int64_t micro_batch = 0;
  workload::Recompute recompute = workload::Recompute::None;
  /// The multiply-adds of a forward and a backward pass, over the chips' peak.
  double utilisation = 0;
};

/// The mean power of chips that draw `busy` for this share of the time, and otherwise rest.
Watts mean_power(const hardware::Machine& machine, Watts busy, double share);

/// Throws `OutOfMemory` with the numbers. `what` says for which batch.
void check_memory(const MemoryUse& use, const workload::Job& job, const hardware::Chip& chip,
                  const workload::Parallelism& plan, const std::string& what);
/// Throws `TargetMissed` if there is a target and it is missed.
void check_target(Seconds time, Seconds target, const hardware::Chip& chip, const workload::Parallelism& plan,
                  const std::string& what);

}  // namespace tcosim::system
