#pragma once

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/sweep/design_simulator.hpp"

namespace tcosim::study {

/// One pool of one job.
struct PoolRun {
  const workload::Job* job;
  system::Pool pool;
  /// The job's weight in the study's mix; 1 if it is the only job.
  double weight;
  /// Whether the pool uses the design under study, rather than a chip that the job names.
  bool is_own;

  /// Reruns the same chips with another plan or a changed job. `changed` must outlive the outcome.
  Feasible<system::Outcome> rerun(const workload::Job& changed, const workload::Mesh& plan,
                                  bool is_closed_loop) const;
};

/// What limits the batch size.
enum class BatchLimit : std::uint8_t { Given, Load, Ttft, Tpot, Latency, Memory, NoGain };
constexpr auto names_of(BatchLimit /*unused*/) {
  return name_list("given", "load", "slo.ttft", "slo.tpot", "slo.latency", "memory", "no gain");
}

/// What limits a design's performance.
struct PerformanceLimits {
  engine::Bottleneck bottleneck;
  /// The fraction of the time spent on that bottleneck.
  double share;
  BatchLimit batch;
  bool is_at_power_cap;
};

/// A ranked design, simulated again so that its plans and operators can be inspected. Not thread-safe.
struct DesignProfile : RankedDesign {
  /// The study and result that `ranked_design` refers to must outlive the profile.
  /// A `kernel_speed` other than 1 multiplies the quality of its kernels; the plan and the load are then
  /// searched again, with no replay.
  explicit DesignProfile(const RankedDesign& ranked_design, double kernel_speed = 1);

  /// The limits on whichever of the design's pools has the most chips.
  PerformanceLimits binding() const;

  std::vector<PoolRun> pool_runs;
};

}  // namespace tcosim::study
