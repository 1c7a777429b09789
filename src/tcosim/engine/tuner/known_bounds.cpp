#include "tcosim/engine/tuner/known_bounds.hpp"

#include <algorithm>

namespace tcosim::engine {

const KnownBounds::Schedule* KnownBounds::find(std::uint64_t key) const {
  const auto found = std::ranges::lower_bound(schedules, key, {}, &Schedule::key);
  return found != schedules.end() && found->key == key ? &*found : nullptr;
}

std::shared_ptr<const KnownBounds> BoundStore::find(std::uint64_t call) {
  const std::scoped_lock lock(guard_);
  const auto known = calls_.find(call);
  return known == calls_.end() ? nullptr : known->second;
}

void BoundStore::add(std::uint64_t call, KnownBounds more) {
  // A large model's search has so many calls that keeping them all would double a sweep's memory.
  constexpr std::size_t most_bytes = std::size_t{24} << 20;
  if (bytes_ > most_bytes) return;
  using Schedule = KnownBounds::Schedule;
  bytes_ += more.schedules.size() * sizeof(Schedule) + more.bounds.size() * sizeof(TimeLowerBound);
  if (const std::shared_ptr<const KnownBounds> earlier = find(call)) {
    const auto shift = static_cast<std::uint32_t>(more.bounds.size());
    for (const Schedule& each : earlier->schedules)
      more.schedules.push_back({each.key, each.needed, each.blocks, each.begin + shift, each.end + shift});
    more.bounds.insert(more.bounds.end(), earlier->bounds.begin(), earlier->bounds.end());
  }
  std::ranges::stable_sort(more.schedules, {}, &Schedule::key);
  more.schedules.erase(std::ranges::unique(more.schedules, {}, &Schedule::key).begin(), more.schedules.end());
  // Of two threads that add at once, one loses its additions, which costs only time.
  auto all = std::make_shared<const KnownBounds>(std::move(more));
  const std::scoped_lock lock(guard_);
  calls_[call] = std::move(all);
}

}  // namespace tcosim::engine
