#include "tcosim/app/html/selection.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <fmt/format.h>

namespace tcosim::app {
namespace {

constexpr std::size_t least_featured = 3;

using Places = std::vector<std::size_t>;

/// The designs' indices, sorted by descending `figure`.
template <class Figure>
Places order_by(std::span<const study::DesignResult> ranked, Figure figure) {
  Places order(ranked.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t place) { return figure(ranked[place].score); });
  return order;
}

double perf_per_capex(const study::Score& score) {
  return score.capex.value > 0 ? score.perf / score.capex.value : 0;
}
double perf_per_watt(const study::Score& score) { return score.perf / score.system_tdp.value; }

/// Tied designs share a rank.
Places ranks_of(std::span<const study::DesignResult> ranked, const Places& order,
                double (*figure)(const study::Score&)) {
  Places ranks(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool is_tied = i > 0 && figure(ranked[order[i]].score) == figure(ranked[order[i - 1]].score);
    ranks[order[i]] = is_tied ? ranks[order[i - 1]] : i + 1;
  }
  return ranks;
}

Places front_of(std::span<const study::DesignResult> ranked) {
  Places front;
  for (const std::size_t place :
       order_by(ranked, [](const study::Score& score) { return std::pair{-score.tco.value, score.perf}; }))
    if (front.empty() || ranked[place].score.perf > ranked[front.back()].score.perf) front.push_back(place);
  return front;
}

/// Takes `count` evenly spaced places, including the first and the last.
void take_evenly(const Places& places, std::size_t count, std::set<std::size_t>& taken) {
  count = std::min(count, places.size());
  for (std::size_t i = 0; i < count; ++i)
    taken.insert(places[i * (places.size() - 1) / std::max<std::size_t>(1, count - 1)]);
}

}  // namespace

std::size_t Selection::index_of(std::size_t place) const {
  return std::ranges::lower_bound(designs, place, {}, &Design::place) - designs.begin();
}

Selection select_designs(std::span<const study::DesignResult> ranked, std::size_t most,
                         std::span<const std::size_t> wanted) {
  const Places by_capex = order_by(ranked, perf_per_capex);
  const Places by_power = order_by(ranked, perf_per_watt);
  Places front = front_of(ranked);
  Places all(ranked.size());
  std::iota(all.begin(), all.end(), 0);

  Selection selection;
  std::set<std::size_t> taken(wanted.begin(), wanted.end());
  if (ranked.size() <= most) {
    taken.insert(all.begin(), all.end());
  } else {
    const std::size_t best = std::max(std::min(least_featured, ranked.size()), most / 4);
    const std::size_t leaders = std::max<std::size_t>(1, most / 40);
    taken.insert(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(best));
    for (std::size_t i = 0; i < leaders; ++i) taken.insert({by_capex[i], by_power[i]});
    Places responsive;
    std::ranges::copy_if(all, std::back_inserter(responsive),
                         [&](std::size_t place) { return ranked[place].is_on_front; });
    const std::size_t on_front = std::max<std::size_t>(2, most / 8);
    take_evenly(front, on_front, taken);
    take_evenly(responsive, on_front, taken);
    take_evenly(all, most - std::min(most, taken.size()), taken);
    selection.thinning = fmt::format(
        "This page lists {} of the {} feasible designs: the best {}, the best {} by CapEx and by power, the "
        "best of each entry, up to {} along each "
        "Pareto front, and the rest at even steps down the ranking. Ranks, the keys' effects and the heat "
        "maps count all designs. The sliders move only "
        "those listed, so rerun the sweep before you act on a new winner. ranking.csv has every row.",
        with_commas(taken.size()), with_commas(ranked.size()), with_commas(best), with_commas(leaders),
        with_commas(on_front));
  }

  const Places capex_ranks = ranks_of(ranked, by_capex, perf_per_capex);
  const Places power_ranks = ranks_of(ranked, by_power, perf_per_watt);
  std::ranges::sort(front);
  for (const std::size_t place : taken)
    selection.designs.push_back({place, ranked[place].score.capex.value > 0 ? capex_ranks[place] : 0,
                                 power_ranks[place], std::ranges::binary_search(front, place)});
  return selection;
}

std::vector<std::size_t> featured_designs(const study::Ranking& ranking, std::size_t most) {
  Places places;
  const auto add = [&](std::size_t place) {
    if (places.size() < most && place < ranking.feasible.size() && std::ranges::count(places, place) == 0)
      places.push_back(place);
  };
  add(0);
  add(ranking.runner_up());
  std::set<std::size_t> families;
  for (const std::size_t place : places) families.insert(ranking.feasible[place].id.family);
  for (std::size_t place = 0; place < ranking.feasible.size() && places.size() < most; ++place)
    if (families.insert(ranking.feasible[place].id.family).second) add(place);
  for (std::size_t place = 1; place < least_featured && places.size() < least_featured; ++place) add(place);
  return places;
}

}  // namespace tcosim::app
