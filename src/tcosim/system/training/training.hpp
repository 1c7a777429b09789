#pragma once

#include <map>

#include "tcosim/system/training/step_outcome.hpp"

namespace tcosim::system {

/// Finds the fastest step of training on each plan that it is given, over all the settings that the job
/// leaves open: the micro-batch, interleaving, the schedule, sharding, overlap, recomputation and offload.
/// Plans share the passes of their micro-batches, so one object should try them all. The job and the runner
/// must outlive its outcomes.
///
///   micro_batch.hpp   the passes of one micro-batch, and their activations
///   model_state.hpp   weights, gradients and the optimiser, and their exchange among replicas
///   step.hpp          the memory and the time of a step with given settings
///   step_outcome.hpp  its operators, power and utilisation
class TrainingSearch {
 public:
  TrainingSearch(const workload::Job& job, const GraphRunner& runner);

  /// On pinned chips, plans must come in the order of `plans_for`, and one that will not beat an earlier one
  /// may be refused for that.
  Feasible<Outcome> run(const workload::Mesh& plan);
  /// Says why the plan cannot hold the model, its optimiser and its smallest micro-batch, if it cannot. It
  /// executes no kernel.
  std::optional<Infeasible> check_fits(const workload::Mesh& plan);

 private:
  class OnePlan;
  /// Tensor and context parallelism.
  using Split = std::pair<std::int64_t, std::int64_t>;

  bool splits_too_far(const workload::Mesh& plan) const;

  Feasible<std::shared_ptr<MicroBatch>> micro_batch(workload::Mesh plan, std::int64_t samples,
                                                    bool passes_in_ring);
  /// Adam on the largest power of two of parameters that is at most so many.
  Feasible<const TimedOperator*> update(double parameters, const workload::Numerics& numerics);

  const workload::Job& job_;
  const GraphRunner& runner_;
  WholeModel model_;
  std::map<MicroBatch::Key, std::shared_ptr<MicroBatch>> micro_batches_;
  std::map<std::uint64_t, TimedOperator> updates_;
  /// If the chips are pinned: the shortest step so far of each split that fits, and of all.
  std::map<Split, Seconds> best_by_split_;
  Seconds record_{HUGE_VAL};
  Split record_split_;
};

}  // namespace tcosim::system
