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
  /// Its id in its graph, and those of the operators whose results it reads.
  workload::OperatorGraph::Id id = workload::OperatorGraph::outside;
  std::vector<workload::OperatorGraph::Id> inputs;
};

/// A pseudo-operator for time outside kernels, such as host overhead.
TimedOperator waiting(std::string name, Resource resource, const engine::Load& wait);

/// Issues a graph's operators to a timeline. Each waits for the asynchronous ones whose results it reads.
class OperatorStream {
 public:
  void issue(const workload::Operator& op, workload::OperatorGraph::Id id,
             std::span<const workload::OperatorGraph::Id> inputs, Resource resource,
             const engine::Load& each);
  void issue(const TimedOperator& timed) {
    issue(timed.op, timed.id, timed.inputs, timed.resource, timed.each);
  }
  const engine::Load& finish() { return timeline_.finish(); }

 private:
  Timeline timeline_;
  std::vector<std::pair<workload::OperatorGraph::Id, Timeline::Event>> under_way_;
};

/// The load of a step that issues these operators in order.
engine::Load step_of(std::span<const TimedOperator> operators);

}  // namespace tcosim::system
