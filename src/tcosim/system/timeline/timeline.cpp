#include "tcosim/system/timeline/timeline.hpp"

#include <algorithm>

namespace tcosim::system {

void Timeline::run(Resource resource, const engine::Load& load, double count) {
  wait(free_[resource]);
  step_.add(load, count);
}

Timeline::Event Timeline::start(Resource resource, const engine::Load& load, double count) {
  Event& end = free_[resource];
  for (std::size_t i = 0; i < end.at.size(); ++i)
    end.at[i] = std::max(end.at[i], step_.times[i]) + load.times[i] * count;
  end.cause = load.bottlenecks.largest();
  step_.add({.energy = load.energy, .launches = load.launches, .peak = load.peak}, count);
  return end;
}

void Timeline::wait(const Event& event) {
  if (event.at[0] > step_.times[0]) step_.bottlenecks[event.cause] += event.at[0] - step_.times[0];
  for (std::size_t i = 0; i < event.at.size(); ++i) step_.times[i] = std::max(step_.times[i], event.at[i]);
}

const engine::Load& Timeline::finish() {
  for (const Event& event : free_.values) wait(event);
  return step_;
}

}  // namespace tcosim::system
