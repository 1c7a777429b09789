#pragma once

#include <functional>

#include "tcosim/system/timeline/graph_runner.hpp"
#include "tcosim/system/timeline/pipeline.hpp"
#include "tcosim/workload/job/job.hpp"

namespace tcosim::system {

/// An operator's share of a serving round, an inference pass or a training step, on one chip.
struct OperatorRun {
  TimedOperator timed;
  double calls;
  /// The time of all its calls, at the clock that the power cap allows.
  Seconds time;
};

/// Appends `operators` to `runs`, each run `times` times at the clock period `period`.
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

/// The DRAM in use on the fullest chip.
struct MemoryUse {
  Bytes weights;
  /// The KV cache, or the gradients and the optimiser's state.
  Bytes state;
  /// With whatever else a server reserves.
  Bytes activations;

  /// The part of the weights and the state that lies in far memory.
  Bytes far;

  /// What the first memory holds.
  Bytes total() const { return weights + state + activations - far; }
};

/// What only a report of one serving run needs.
struct ServingDetails {
  /// The share of the chips' busy time that prompts take.
  double prefill_share = 0;
  /// The command that starts one replica on the job's engine; empty if its software has none.
  std::string launch;
};

/// How a job runs on some chips of one kind.
struct Outcome {
  workload::Mesh plan;
  /// The batch over all the chips; under open-loop arrivals, its mean.
  double batch = 0;
  /// Tokens or samples each second.
  double perf = 0;
  /// The time of a serving round (each request served once), an inference pass or a training step.
  Seconds time;
  MemoryUse memory;
  /// Power per chip. The peak is what the hottest kernel would draw without throttling.
  Watts mean_power;
  Watts peak_power;
  EnumArray<engine::Bottleneck, Seconds> bottlenecks;
  double launches_per_second = 0;
  /// `engine::Load::least`, as a share of the time.
  double least_share = 0;
  /// Breaks `time` down by operator. The job and the runner must still be alive.
  std::function<std::vector<OperatorRun>()> explain;

  /// The request rate, and whether it comes from a closed loop of clients or from open-loop arrivals.
  double requests_per_second = 0;
  bool is_closed_loop = true;
  /// The token budget of an iteration, and the most iterations for which a rank holds a prompt back.
  std::int64_t chunk_tokens = 0;
  std::int64_t hold_prompts = 0;
  /// Requests that the scheduler replayed; 0 if the outcome comes from the steady-state model.
  std::int64_t simulated = 0;
  Latency ttft;
  Latency tpot;
  Latency latency;
  /// From a replay: the median TTFT, the preemptions for each request, and the share of prompt tokens that
  /// the prefix cache had.
  Seconds median_ttft;
  double preemptions = 0;
  double cached_share = 0;
  /// Set in serving. Like `explain`, it needs the job and the runner.
  std::function<ServingDetails()> details;

  /// This member and those below are set only in training. It has the settings that the search chose.
  std::optional<workload::Training> training;
  workload::ContextMethod context_method = workload::ContextMethod::Auto;
  /// What each chip keeps in the host's memory, and the size of the whole model's checkpoint.
  Bytes offloaded;
  Bytes checkpoint;
  /// MFU: the multiply-adds of a forward and a backward pass, over the chips' peak.
  double utilisation = 0;

  double perf_per_chip() const { return perf / plan.chips(); }
  /// Repeats the replicas, each with the same load.
  void multiply(double copies);
  /// A closed loop meets its targets on average, and arrivals at their percentile.
  Seconds judged(const Latency& of) const { return is_closed_loop ? of.mean : of.tail; }
  /// The worst ratio of a latency to its target; 0 if there is none.
  double strain(const workload::Slo& slo) const;
};

/// The mean power of chips that draw `busy` for this share of the time, and otherwise idle.
Watts mean_power(const hardware::Machine& machine, Watts busy, double share);

/// The DRAM that a job may fill on each chip.
Bytes usable_memory(const workload::Job& job, const GraphRunner& runner);

/// Says why the job does not fit in memory, if it does not. `what` names the batch in the message.
[[nodiscard]] std::optional<Infeasible> check_memory(const MemoryUse& use, const workload::Job& job,
                                                     const GraphRunner& runner, const workload::Mesh& plan,
                                                     const std::string& what);
/// A latency divided by its SLO target, so above 1 is a miss; 0 if there is no target.
inline double slo_ratio(Seconds time, std::optional<Seconds> target) { return target ? time / *target : 0; }

/// Says by how much a target is missed, if it is.
[[nodiscard]] std::optional<Infeasible> check_target(Seconds time, std::optional<Seconds> target,
                                                     const hardware::Architecture& chip,
                                                     const workload::Mesh& plan, const std::string& what);

}  // namespace tcosim::system
