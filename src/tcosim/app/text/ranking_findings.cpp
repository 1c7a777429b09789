// What a ranking says beyond its answer: the winner's fleet, and what would change the winner.

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/lead_words.hpp"
#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/support/base/significant_digits.hpp"

namespace tcosim::app {
namespace {

std::string fleet_sentence(const RankingView& view) {
  const study::Demand& demand = view.demand();
  if (!demand.sizes_a_fleet()) return "";
  const study::Score& score = view.winner().score;
  const study::Fleet& fleet = score.fleet;
  const bool is_one_run = !view.is_mix() && view.winner().performances[0].run_chips > 0;
  const bool is_small = fleet.power.value < 1e6;
  const std::string text = fmt::format(
      "Fleet: the winner needs {}{}, in {} and {}, with a TDP of {} {} and a TCO of ${}",
      counted(fleet.chips, "chip"), is_one_run ? "" : " for " + counted(fleet.replicas, "replica"),
      counted(fleet.servers, "server"), counted(fleet.racks, "rack"),
      readable(fleet.power.value / (is_small ? 1e3 : 1e6)), is_small ? "kW" : "MW",
      with_commas(score.tco.value * fleet.replicas));
  if (demand.work)
    return fmt::format(
        "{}. The work takes {} days and is charged ${} of that; other work is assumed to pay the rest.", text,
        readable(view.duration_of_work(score) / one_day), readable(view.price_of_work(score).value));
  const std::string freed = fleet.charged_chips < fleet.chips
                                ? fmt::format(
                                      " Maturing software frees chips for other work, so that TCO counts "
                                      "only the {} needed on average.",
                                      with_commas(fleet.charged_chips))
                                : "";
  return fmt::format(
      "{}. It delivers {} {}/s{}.{}", text, readable(fleet.delivered), priced_unit_of(view.study.jobs),
      demand.rate ? fmt::format(", with room for peaks of {:g} times that", demand.peak) : "", freed);
}

std::string replicas_sentence(const RankingView& view) {
  if (!view.demand().sizes_a_fleet() || !view.is_mix()) return "";
  const study::DesignResult& winner = view.winner();
  std::vector<std::string> parts;
  for (std::size_t job = 0; job < winner.parts.size(); ++job)
    if (const auto& part = winner.parts[job]; part && part->replicas_in_mix > 0)
      parts.push_back(fmt::format(
          "{} for {}, {} {}", with_commas(part->replicas_in_mix), view.study.jobs[job].workload.name,
          part->performance.run_chips > 0 ? "timed as one run on" : "each on", part->performance.plan));
  return parts.empty() ? "" : fmt::format("Replicas: {}.", fmt::join(parts, "; "));
}

std::string software_sentence(const RankingView& view) {
  const study::Score& score = view.winner().score;
  std::vector<std::string> losses;
  for (const auto& [rival, share] : view.ranking.losing_shares)
    if (view.ranking.feasible[rival].score.perf_per_tco() < score.perf_per_tco())
      losses.push_back(fmt::format("below {}, {} would be cheaper", percent(share), view.name(rival)));
  if (losses.empty()) return "";
  const bool matures = percent(score.first_share) != percent(score.mean_share);
  return fmt::format(
      "Software: the winner's kernels are assumed to run at {} of {} speed{}. {}.", percent(score.mean_share),
      view.software_yardstick(),
      matures ? fmt::format(", on average over its life (they start at {})", percent(score.first_share)) : "",
      capitalised(fmt::format("{}{}", matures ? "with an average " : "", fmt::join(losses, "; "))));
}

/// A break-even volume follows from prices that are known to fewer digits than this.
constexpr int volume_digits = 3;

std::string building_sentence(const RankingView& view, const study::BuildOrBuy& choice) {
  const bool is_rented = view.ranking.feasible[choice.bought].score.payment == hardware::Payment::Rented;
  const std::string own = view.name(choice.built);
  const std::string vendors = view.name(choice.bought);
  const std::string volume = counted(view.ranking.feasible[choice.built].score.volume, "chip");
  const std::string building =
      !choice.volume
          ? fmt::format("building never pays, since {} is cheaper than {} at every volume", vendors, own)
      : *choice.volume > 1
          ? fmt::format("building {} beats {} {} if about {} or more share its design cost", own,
                        is_rented ? "renting" : "buying", vendors,
                        counted(to_significant_digits(*choice.volume, volume_digits), "chip"))
          : fmt::format("building {} beats {} {} at every volume", own, is_rented ? "renting" : "buying",
                        vendors);
  const std::string buying =
      choice.winning_price ? fmt::format("the two break even at a {} of ${}{} for {}, which costs ${}",
                                         is_rented ? "rent" : "price", readable(choice.winning_price->value),
                                         is_rented ? " an hour" : "", vendors, readable(choice.price.value))
                           : fmt::format("{} would cost more to run even if it were free", vendors);
  return fmt::format("Build or {}: {}. At the assumed {}, {}.", is_rented ? "rent" : "buy", building, volume,
                     buying);
}

/// A smaller lead by CapEx is a tie.
constexpr double least_capex_lead = 1.01;

std::string capex_sentence(const RankingView& view) {
  const std::vector<study::DesignResult>& designs = view.ranking.feasible;
  // A rented chip has no CapEx to be ranked by.
  const auto by_capex = std::ranges::max_element(designs, {}, [](const study::DesignResult& design) {
    return design.score.capex.value > 0 ? design.score.perf / design.score.capex.value : 0;
  });
  const study::Score& own = view.winner().score;
  if (own.capex.value == 0 ||
      by_capex->score.perf / by_capex->score.capex.value < own.perf / own.capex.value * least_capex_lead)
    return "";
  return fmt::format(
      "Up-front cost: judged by CapEx alone, {} would win, though its cost over the whole life is {}.",
      view.name(by_capex - designs.begin()),
      higher_or_lower(view.winner().score.perf_per_tco() / by_capex->score.perf_per_tco()));
}

std::string range_sentence(const RankingView& view) {
  std::vector<std::string> ends;
  for (const bool is_top : {true, false}) {
    std::vector<std::string> keys;
    for (const study::RangeEnd& end : view.ranking.range_ends)
      if (end.is_top == is_top) keys.push_back(fmt::format("{} ({})", end.key, end.value));
    if (!keys.empty()) ends.push_back(fmt::format("the {} {}", is_top ? "highest" : "lowest", listed(keys)));
  }
  if (ends.empty()) return "";
  return fmt::format(
      "Edge of the sweep: of the values tried, the winner has {}, so a better design may lie beyond.",
      fmt::join(ends, ", and "));
}

}  // namespace

std::vector<std::string> findings_of(const RankingView& view) {
  const study::Ranking& ranking = view.ranking;
  if (ranking.feasible.empty()) return {};
  std::vector<std::string> sentences{fleet_sentence(view), replicas_sentence(view), software_sentence(view)};
  const auto name_of_rival = [&](const std::string& label) {
    return view.name(std::ranges::find(ranking.feasible, label, &study::DesignResult::label) -
                     ranking.feasible.begin());
  };
  std::ranges::move(grounds_sentences(ranking.grounds, name_of_rival), std::back_inserter(sentences));
  sentences.push_back(range_sentence(view));
  for (const study::BuildOrBuy& choice : ranking.build_or_buy)
    sentences.push_back(building_sentence(view, choice));
  sentences.push_back(capex_sentence(view));
  std::erase(sentences, "");
  return sentences;
}

}  // namespace tcosim::app
