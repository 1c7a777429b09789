#include "tcosim/study/definition/ranking.hpp"

#include <algorithm>

namespace tcosim::study {

Seconds DesignResult::response() const {
  return std::ranges::max_element(performances, {}, &Performance::response)->response;
}

hardware::Trust DesignResult::trust() const {
  hardware::Trust least = performances.front().own().trust;
  for (const Performance& job : performances) least.is_validated &= job.own().trust.is_validated;
  return least;
}

Watts DesignResult::peak_power() const {
  Watts peak;
  for (const Performance& job : performances) peak = std::max(peak, job.own().peak_power);
  return peak;
}

std::optional<std::size_t> Ranking::rival() const {
  for (std::size_t place = 1; place < feasible.size(); ++place)
    if (feasible[place].id.family != feasible.front().id.family) return place;
  return std::nullopt;
}

std::size_t Ranking::runner_up() const {
  if (baseline.value_or(0) > 0) return baseline.value_or(0);
  return rival().value_or(feasible.size() > 1 ? 1 : 0);
}

}  // namespace tcosim::study
