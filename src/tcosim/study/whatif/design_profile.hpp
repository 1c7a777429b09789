#pragma once

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/sweep/design_simulator.hpp"

namespace tcosim::study {

/// One pool of one job.
struct PoolRun {
  const workload::Job* job;
  system::Pool pool;
  /// The job's work for each unit of the study's.
  double weight;
  /// Whether its chips are the design's.
  bool is_own;

  /// The same chips on another plan, or a changed job, which must outlive the outcome.
  Feasible<system::Outcome> rerun(const workload::Job& changed, const workload::Mesh& plan,
                                  bool is_closed_loop) const;
};

/// What keeps a batch from being larger.
enum class BatchLimit : std::uint8_t { Given, Load, FirstToken, EachToken, Latency, Memory, NoGain };
constexpr auto names_of(BatchLimit /*unused*/) {
  return name_list("given", "load", "slo.ttft", "slo.tpot", "slo.latency", "memory", "no gain");
}

/// What holds a design back.
struct Binding {
  engine::Bottleneck bottleneck;
  /// Of the time.
  double share;
  BatchLimit batch;
  bool is_at_power_cap;
};

/// A ranked design, run again so that its plans and operators can be asked about. One thread at a time may
/// use it.
struct DesignProfile : RankedDesign {
  /// What the ranked design points to must outlive it.
  explicit DesignProfile(const RankedDesign& ranked_design);

  /// Whether requests come at a stated rate, however fast it is.
  bool has_given_load() const;
  /// Of the design's pool that has most of its chips.
  Binding binding() const;

  std::vector<PoolRun> pool_runs;
};

}  // namespace tcosim::study
