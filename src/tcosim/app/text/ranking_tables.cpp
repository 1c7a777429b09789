#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tcosim/app/text/ranking_columns.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

/// A brief table has all designs up to the first count, and of more only the second count and each entry's
/// best.
constexpr std::size_t few_rows = 14;
constexpr std::size_t leading_rows = 10;
constexpr std::size_t most_rows = 40;

/// A long Pareto front is thinned evenly, so that both of its ends show.
std::set<std::size_t> places_on_front(const study::Ranking& ranking) {
  std::vector<std::size_t> front;
  for (std::size_t place = 0; place < ranking.feasible.size(); ++place)
    if (ranking.feasible[place].is_on_front) front.push_back(place);
  const std::size_t every = (front.size() + most_rows - 1) / most_rows;
  std::set<std::size_t> places;
  for (std::size_t i = 0; i < front.size(); ++i)
    if (i % every == 0 || i + 1 == front.size()) places.insert(front[i]);
  return places;
}

std::set<std::size_t> leading_places(const study::Ranking& ranking, Detail detail) {
  const std::size_t count = ranking.feasible.size();
  const std::size_t leading = detail == Detail::Verbose || count <= few_rows ? most_rows : leading_rows;
  std::set<std::size_t> places;
  std::set<std::size_t> families;
  for (std::size_t place = 0; place < count; ++place) {
    const bool leads_family =
        families.size() < most_rows && families.insert(ranking.feasible[place].id.family).second;
    if (place < leading || leads_family) places.insert(place);
  }
  return places;
}

}  // namespace

std::string ranking_table(const RankingView& view, Detail detail, Legend& legend) {
  const study::Ranking& ranking = view.ranking;
  std::set<std::size_t> places =
      view.seeks_front() ? places_on_front(ranking) : leading_places(ranking, detail);
  // The sentences refer to these by their rank.
  places.insert({0, ranking.runner_up(), ranking.baseline.value_or(0)});
  for (const std::size_t rival : ranking.rivals()) places.insert(rival);
  for (const study::BuildOrBuy& choice : ranking.build_or_buy) places.insert({choice.built, choice.bought});
  std::string text = ranking_columns(view, std::vector(places.begin(), places.end()), detail).str(legend);
  if (places.size() == ranking.feasible.size()) return text;
  return text + paragraph(fmt::format("Shown are {} of {} designs: {}. CSV and JSON have them all.",
                                      places.size(), with_commas(ranking.feasible.size()),
                                      view.seeks_front()
                                          ? "those named in the text, and the Pareto front, which no other "
                                            "design beats on cost, response time and power at once"
                                          : "the cheapest, and the best of each kind of chip"));
}

std::string infeasible_table(const RankingView& view) {
  const std::vector<study::DesignResult>& designs = view.ranking.infeasible;
  if (designs.empty()) return "";
  EnumArray<Obstacle, std::size_t> counts;
  for (const study::DesignResult& design : designs) ++counts[design.obstacle];
  auto causes = values_of<Obstacle>();
  std::ranges::stable_sort(causes, std::greater{}, [&](Obstacle cause) { return counts[cause]; });
  std::string text;
  bool has_more = false;
  for (const Obstacle cause : causes) {
    if (counts[cause] == 0) break;
    has_more |= counts[cause] > 1;
    const study::DesignResult& first = *std::ranges::find(designs, cause, &study::DesignResult::obstacle);
    text += paragraph(fmt::format("- {}: {}{} {}: {}", name_of(cause), counted(counts[cause], "design"),
                                  counts[cause] > 1 ? ", such as" : ",", first.label, first.reason),
                      2);
  }
  return fmt::format("\nInfeasible{}:\n{}", has_more ? ", by cause (CSV and JSON list them all)" : "", text);
}

}  // namespace tcosim::app
