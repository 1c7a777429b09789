#include "tcosim/study/definition/ranking.hpp"

#include <algorithm>

namespace tcosim::study {

bool DesignResult::is_replayed() const {
  return std::ranges::any_of(performances, &Performance::is_replayed) &&
         std::ranges::all_of(performances, [](const Performance& job) {
           return job.is_replayed || job.ttft.mean.value == 0;
         });
}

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

std::vector<std::size_t> Ranking::rivals() const {
  const std::optional<std::size_t> first = rival();
  if (!first) return {};
  const std::size_t shipping =
      std::ranges::find_if(feasible, [](const DesignResult& design) { return !design.score.is_new; }) -
      feasible.begin();
  return shipping > *first && shipping < feasible.size() ? std::vector{*first, shipping}
                                                         : std::vector{*first};
}

std::size_t Ranking::runner_up() const {
  if (baseline.value_or(0) > 0) return baseline.value_or(0);
  return rival().value_or(feasible.size() > 1 ? 1 : 0);
}

}  // namespace tcosim::study
