#include "tcosim/system/timeline/timed_operator.hpp"

namespace tcosim::system {

TimedOperator waiting(std::string name, Resource resource, const engine::Load& wait) {
  return {.op = {.name = std::move(name)}, .each = wait, .resource = resource};
}

engine::Load step_of(std::span<const TimedOperator> operators) {
  Timeline step;
  for (const TimedOperator& timed : operators) step.run(timed.resource, timed.each, timed.op.calls());
  return step.finish();
}

}  // namespace tcosim::system
