// The opening of a ranking: its premises and its answer.

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/lead_words.hpp"
#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/study/uncertainty/uncertainty.hpp"

namespace tcosim::app {
namespace {

/// A winner with more varied keys is named by its rank, and the table has their values.
constexpr std::size_t most_keys_named = 3;
/// The least shares of the Monte Carlo samples at which a win is called clear, and likely.
constexpr double clear_odds = 0.9;
constexpr double likely_odds = 0.7;

study::RankedDesign design_at(const RankingView& view, std::size_t place) {
  return {view.study, view.ranking.feasible[place], view.ranking.kernels};
}

std::string winner_sentence(const RankingView& view) {
  const study::Ranking& ranking = view.ranking;
  const auto dollars = [&](std::size_t place) {
    return readable(view.dollars_per_million(ranking.feasible[place].score.perf_per_tco()));
  };
  const std::string text = fmt::format(
      "Cheapest: {}{}, at ${} per million {}",
      view.study.varied(view.winner().id).size() > most_keys_named ? view.name(0) : view.label(0),
      ranking.baseline == 0U ? ", the baseline" : "", dollars(0), priced_unit_of(view.study.jobs));
  if (!ranking.baseline)
    return fmt::format("{}; the baseline, {}, is infeasible.", text, ranking.baseline_label);
  const std::size_t other = ranking.runner_up();
  if (other == 0) return text + "; no other design is ranked.";
  const double lead = view.winner().score.perf_per_tco() / ranking.feasible[other].score.perf_per_tco();
  return fmt::format("{}, against ${} for {}, {}, so it does {} as much work per dollar (perf/TCO).", text,
                     dollars(other), other == ranking.baseline ? "the baseline" : "the best rival",
                     view.name(other), times(lead));
}

std::string search_sentence(const RankingView& view) {
  const study::Ranking& ranking = view.ranking;
  if (!view.study.searches()) return "";
  return fmt::format(
      "A search simulated {} of the {} designs, so {} may remain; another 'seed' or a larger 'budget' tests "
      "that.",
      with_commas(ranking.feasible.size() +
                  std::ranges::count_if(ranking.infeasible, &study::DesignResult::is_simulated)),
      with_commas(view.study.size()), ranking.feasible.empty() ? "a feasible one" : "a better one");
}

/// The share of the samples that any design of the winner's entry wins.
double wins_of_entry(const RankingView& view) {
  double share = 0;
  for (const study::DesignResult& design : view.ranking.feasible)
    if (design.id.family == view.winner().id.family) share += design.odds.of_winning;
  return share;
}

std::string odds_sentence(const RankingView& view) {
  const study::DesignResult& winner = view.winner();
  const std::string samples =
      fmt::format("{} Monte Carlo samples of the uncertain prices and timings",
                  with_commas(view.study.uncertainty.value_or(study::Uncertainty{}).samples));
  const std::string budget = winner.odds.of_exceeding_budget > 0
                                 ? fmt::format("; its fleet exceeds the power budget in {}",
                                               percent(winner.odds.of_exceeding_budget))
                                 : "";
  if (view.ranking.feasible.size() == 1) {
    if (!view.has_odds()) return "";
    return fmt::format("How sure: in 80% of {}, that cost is between ${} and ${}{}.", samples,
                       readable(view.dollars_per_million(winner.odds.p90)),
                       readable(view.dollars_per_million(winner.odds.p10)), budget);
  }
  std::vector<std::string> odds;
  const Confidence confidence = confidence_of(view);
  odds.reserve(confidence.contests.size() + 1);
  for (const auto& [rival, chance] : confidence.contests)
    odds.push_back(fmt::format("cheaper than {} in {}{}", view.name(rival), percent(chance),
                               odds.empty() ? " of " + samples : ""));
  if (view.has_odds() && view.ranking.feasible.size() > 2) {
    const double of_entry = wins_of_entry(view);
    const bool has_others = view.ranking.rival() && percent(of_entry) != percent(winner.odds.of_winning);
    odds.push_back(
        fmt::format("{}the cheapest of all {} designs in {}{}", odds.size() > 1 ? "and " : "",
                    with_commas(view.ranking.feasible.size()), percent(winner.odds.of_winning),
                    has_others ? fmt::format(" (one design or another of {} is in {})",
                                             view.study.families[winner.id.family].name, percent(of_entry))
                               : ""));
  }
  return fmt::format("How sure: {}; it is {}{}.", confidence.words,
                     fmt::join(odds, odds.size() > 2 ? ", " : ", and "), budget);
}

std::string reason_sentences(const RankingView& view) {
  const std::size_t other = view.ranking.runner_up();
  if (other == 0) return "";
  return "Why: " +
         why_text(study::quick_contrast_of(design_at(view, other), design_at(view, 0)), view.name(other));
}

std::vector<std::string> without_empty(std::vector<std::string> sentences) {
  std::erase(sentences, "");
  return sentences;
}

}  // namespace

Confidence confidence_of(const RankingView& view) {
  const study::Ranking& ranking = view.ranking;
  if (ranking.feasible.size() < 2) return {};
  std::vector<std::size_t> rivals{ranking.runner_up()};
  if (const std::size_t rival = ranking.rival().value_or(1); rival != rivals[0]) rivals.push_back(rival);
  Confidence confidence;
  double least = view.has_odds() && ranking.feasible.size() > 2 ? wins_of_entry(view) : 1;
  for (const std::size_t rival : rivals) {
    confidence.contests.push_back({rival, study::lead_of(design_at(view, 0), design_at(view, rival)).chance});
    least = std::min(least, confidence.contests.back().chance);
  }
  confidence.words = least >= clear_odds    ? "a clear win"
                     : least >= likely_odds ? "a likely win"
                                            : "a close call";
  return confidence;
}

std::vector<std::string> premises_of(const RankingView& view) {
  return without_empty({timeline_sentence(view.study), search_sentence(view)});
}

std::vector<std::string> answer_of(const RankingView& view) {
  if (view.ranking.feasible.empty())
    return {view.study.searches() ? "No feasible design was found." : "No design is feasible."};
  return without_empty({winner_sentence(view), odds_sentence(view), reason_sentences(view)});
}

std::vector<std::string> verdict_of(const RankingView& view) {
  std::vector<std::string> sentences =
      view.ranking.feasible.empty()
          ? answer_of(view)
          : without_empty({winner_sentence(view), view.has_odds() ? odds_sentence(view) : ""});
  std::ranges::move(premises_of(view), std::back_inserter(sentences));
  std::ranges::move(findings_of(view), std::back_inserter(sentences));
  return sentences;
}

std::string winners_lead(const RankingView& view) {
  const std::size_t other = view.ranking.sensitivities_against;
  return "the ratio of the winner's perf/TCO to " +
         (other == 0 ? "its estimate" : "that of " + view.name(other));
}

}  // namespace tcosim::app
