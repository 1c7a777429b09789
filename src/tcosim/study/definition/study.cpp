#include "tcosim/study/definition/study.hpp"

namespace tcosim::study {

Keys uncertainty_keys(Uncertainty& uncertainty) {
  Keys keys;
  keys.add("samples", uncertainty.samples, "Monte Carlo samples of the uncertain inputs.")
      .between(10, 100'000);
  keys.add("seed", uncertainty.seed, "The same seed gives the same samples.");
  return keys;
}

Keys search_keys(SearchPlan& search) {
  Keys keys;
  keys.add("budget", search.budget, "The most designs to simulate.").between(1, 100'000).required();
  keys.add("seed", search.seed, "The same seed gives the same designs.");
  keys.add("goal", search.goal, "The best perf/TCO, or the front over cost, latency and power.");
  return keys;
}

std::size_t Study::size() const {
  std::size_t count = 0;
  for (const DesignFamily& family : families) count += family.space.size();
  return count;
}

std::string Study::label(DesignId id) const {
  const DesignFamily& family = families[id.family];
  return family.space.axes.empty() ? family.name : family.name + " " + spell(varied(id));
}

}  // namespace tcosim::study
