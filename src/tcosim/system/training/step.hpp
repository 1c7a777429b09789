#pragma once

#include "tcosim/system/training/model_state.hpp"

namespace tcosim::system {

/// One value of each setting that the search chooses for a plan and a micro-batch.
struct StepSettings {
  std::int64_t interleave = 1;
  bool is_dualpipe = false;
  workload::ZeroStage sharding = workload::ZeroStage::Optimiser;
  bool hides_exchange = false;
  bool offloads_optimiser = false;
  /// What layers recompute, apart from the `whole_layers` of each stage that are recomputed whole.
  workload::Recompute recompute = workload::Recompute::None;
  std::int64_t whole_layers = 0;
};

/// The time of a step on the chips of the busiest stage.
struct StepTime {
  /// The mean stage's passes, and its waits for the busiest.
  Seconds passes;
  Seconds waiting;
  /// The share of the experts' exchange that those passes include.
  double exposed_exchange = 1;
  Seconds sends;
  Seconds bubble;
  Seconds gradients;
  Seconds offloading;
  Seconds update;
  Seconds host;

  Seconds total() const { return passes + waiting + sends + bubble + gradients + offloading + update + host; }
};

/// A step of training on one plan, with one micro-batch and one pipeline schedule. See docs/training.md.
class Step {
 public:
  /// All that it is given must outlive it. Of `settings`, it takes the interleaving and the schedule.
  Step(const workload::Job& job, const GraphRunner& runner, const workload::Mesh& plan,
       const MicroBatch& micro, const Stages& stages, const ModelState& state, const StepSettings& settings);

  /// The micro-batches of each replica.
  double passes() const { return passes_; }
  /// The layers of the fullest stage.
  std::int64_t layers() const { return layers_; }

  /// With nothing offloaded but what `settings` say.
  MemoryUse memory(const StepSettings& settings) const;
  /// The most activations that could be kept in the host's memory.
  Bytes offloadable(const StepSettings& settings) const;
  /// A time that no settings can beat, if the passes took so long in all.
  Seconds least_time(Seconds of_passes) const;

  // The rest need the micro-batch's kernels to have run.
  /// The activations that the port to the host can move while the passes go on.
  Bytes offloaded_freely(const StepSettings& settings) const;
  /// With so many activations in the host's memory, and an optimiser that takes `update`.
  StepTime time(const StepSettings& settings, Bytes offloaded, const ModelState::Exchange& exchange,
                Seconds send, Seconds update) const;

 private:
  /// The micro-batches whose activations the first stage holds at once.
  double under_way(const StepSettings& settings) const;
  double whole_share(const StepSettings& settings) const {
    return static_cast<double>(settings.whole_layers) / layers_;
  }
  Bytes kept_by_all(const StepSettings& settings) const;
  /// The time for which a pipeline fills and drains, if its busiest stage takes `each` and all stages
  /// `whole`.
  Seconds bubble(Seconds each, Seconds whole) const;

  const workload::Training& training_;
  const GraphRunner& runner_;
  const MicroBatch& micro_;
  const ModelState& state_;
  Stages stages_;
  double stage_count_;
  double runs_;
  bool is_dualpipe_;
  double passes_;
  std::int64_t layers_;
};

}  // namespace tcosim::system
