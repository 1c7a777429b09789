#pragma once

#include <span>
#include <utility>
#include <vector>

#include "tcosim/engine/tuner/backend.hpp"
#include "tcosim/system/timeline/timeline.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::system {

/// An operator with what one call of it costs. It points into the runner that timed it.
struct TimedOperator {
  workload::Operator op;
  /// Null for a collective or a wait.
  const engine::KernelSequence* plan = nullptr;
  engine::Load each;
  engine::Activity activity;
  Resource resource = Resource::Compute;
};

/// A pseudo-operator for time outside kernels, such as host overhead.
TimedOperator waiting(std::string name, Resource resource, const engine::Load& wait);

/// The load of a step that issues these operators in order.
engine::Load step_of(std::span<const TimedOperator> operators);

}  // namespace tcosim::system
