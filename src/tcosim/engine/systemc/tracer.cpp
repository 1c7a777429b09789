#include "tcosim/engine/systemc/tracer.hpp"

#include <utility>

namespace tcosim::engine {

void Resource::append(const Stretch& next) {
  if (!stretches_.empty()) {
    Stretch& last = stretches_.back();
    const bool continues = last.end == next.start && last.instruction == next.instruction;
    if (continues || next.end - last.start <= grain_) {
      last = {last.start, next.end, last.busy + next.busy,
              last.instruction == next.instruction ? last.instruction : -1};
      return;
    }
  }
  stretches_.push_back(next);
}

void Resource::record(Ticks start, Ticks busy, int instruction) {
  append({start, start + busy, busy, instruction});
  while (stretches_.size() > room_) {
    grain_ = std::max(2 * grain_, ticks_of(1));
    for (const Stretch& each : std::exchange(stretches_, {})) append(each);
  }
}

Resource& Tracer::add(std::string group, std::string name) {
  names_.emplace_back(std::move(group), std::move(name));
  return resources_.emplace_back();
}

void Tracer::start(std::string_view favoured) {
  const auto is_favoured = [&](const auto& name) { return name.first == favoured; };
  const auto few = static_cast<std::size_t>(std::ranges::count_if(names_, is_favoured));
  std::size_t left = span_limit;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const std::size_t share = span_limit / 2 / (is_favoured(names_[i]) ? few : names_.size() - few);
    left -= resources_[i].room_ = std::min(left, std::max<std::size_t>(share, 1));
  }
}

UnitTimeline Tracer::trace() const {
  UnitTimeline trace;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (resources_[i].stretches_.empty()) continue;
    for (const auto& [start, end, busy, instruction] : resources_[i].stretches_)
      trace.spans.push_back({cycles_of(start), cycles_of(end), cycles_of(busy),
                             static_cast<int>(trace.tracks.size()), instruction});
    trace.tracks.push_back(names_[i]);
  }
  return trace;
}

}  // namespace tcosim::engine
