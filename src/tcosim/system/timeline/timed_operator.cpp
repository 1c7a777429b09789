#include "tcosim/system/timeline/timed_operator.hpp"

#include <algorithm>

namespace tcosim::system {

TimedOperator waiting(std::string name, Resource resource, const engine::Load& wait) {
  return {.op = {.name = std::move(name)}, .each = wait, .resource = resource};
}

void OperatorStream::issue(const workload::Operator& op, workload::OperatorGraph::Id id,
                           std::span<const workload::OperatorGraph::Id> inputs, Resource resource,
                           const engine::Load& each) {
  for (const auto& [producer, end] : under_way_)
    if (std::ranges::count(inputs, producer) > 0) timeline_.wait(end);
  if (op.is_async) {
    under_way_.emplace_back(id, timeline_.start(resource, each, op.calls()));
  } else {
    timeline_.run(resource, each, op.calls());
  }
}

engine::Load step_of(std::span<const TimedOperator> operators) {
  OperatorStream stream;
  for (const TimedOperator& timed : operators) stream.issue(timed);
  return stream.finish();
}

}  // namespace tcosim::system
