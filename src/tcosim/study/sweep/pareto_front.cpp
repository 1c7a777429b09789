#include "tcosim/study/sweep/pareto_front.hpp"

#include <algorithm>
#include <map>

namespace tcosim::study {

void mark_front(std::span<DesignResult> designs) {
  // Lower is better in all three coordinates.
  std::vector<std::pair<std::array<double, 3>, DesignResult*>> points;
  for (DesignResult& design : designs)
    if (design.reason.empty())
      points.push_back(
          {{-design.score.perf_per_tco(), design.response().value, design.score.system_tdp.value}, &design});
  std::ranges::sort(points);

  // Among the cheaper designs seen so far, the least power at each response time. It falls as time grows.
  std::map<double, double> stairs;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto& [point, design] = points[i];
    if (i > 0 && point == points[i - 1].first) {
      design->is_on_front = points[i - 1].second->is_on_front;
      continue;
    }
    const auto [cost, time, power] = point;
    auto slower = stairs.upper_bound(time);
    design->is_on_front = slower == stairs.begin() || std::prev(slower)->second > power;
    if (!design->is_on_front) continue;
    while (slower != stairs.end() && slower->second >= power) slower = stairs.erase(slower);
    stairs[time] = power;
  }
}

}  // namespace tcosim::study
