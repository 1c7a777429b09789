#pragma once

#include "tcosim/system/training/step.hpp"

namespace tcosim::system {

/// A step with all its settings chosen.
struct TimedStep {
  std::shared_ptr<const MicroBatch> micro;
  StepSettings settings;
  /// The layers of the fullest stage, and the micro-batches of each replica.
  std::int64_t layers = 1;
  double passes = 1;
  MemoryUse memory;
  Bytes offloaded_activations;
  Bytes offloaded_optimiser;
  StepTime time;
  /// The optimiser's kernel, which `time.update` runs a fractional number of times.
  const TimedOperator* update = nullptr;
};

/// The work of a model that no plan changes.
struct WholeModel {
  double macs_each_sample = 0;
  double parameters = 0;
};

Outcome outcome_of(const workload::Job& job, const GraphRunner& runner, const workload::Mesh& plan,
                   const WholeModel& model, const TimedStep& step);

}  // namespace tcosim::system
