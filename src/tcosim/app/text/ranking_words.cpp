#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

constexpr std::size_t sensitivities_shown = 5;

std::string winner_sentence(const RankingView& view) {
  const study::Score& score = view.winner().score;
  const std::string text =
      fmt::format("Cheapest: {}, at ${} for a million {}", view.winner().label,
                  readable(view.dollars_per_million(score.perf_per_tco())), view.things());
  const std::optional<double> gain = view.gain(score);
  if (!gain) return fmt::format("{}. The baseline, {}, is infeasible.", text, view.ranking.baseline_label);
  if (view.ranking.baseline == 0U) return text + ". It is the baseline.";
  return fmt::format("{}: {:.2f}x the perf/TCO of {}.", text, *gain, view.ranking.baseline_label);
}

std::string search_sentence(const RankingView& view) {
  const study::Ranking& ranking = view.ranking;
  std::vector<std::string> sentences;
  if (view.study.searches())
    sentences.push_back(fmt::format(
        "Search: it looked at {} of {} designs and simulated {}, so {} may remain; another 'seed' or a "
        "larger 'budget' tests that.",
        with_commas(ranking.feasible.size() + ranking.infeasible.size()), with_commas(view.study.size()),
        with_commas(ranking.feasible.size() +
                    std::ranges::count_if(ranking.infeasible, &study::DesignResult::is_simulated)),
        ranking.feasible.empty() ? "a feasible one" : "a better one"));
  if (view.seeks_front() && !ranking.feasible.empty())
    sentences.push_back(fmt::format(
        "The table has the front over cost, response time and a replica's power: {} that no "
        "other beats in all three.",
        counted(std::ranges::count_if(ranking.feasible, &study::DesignResult::is_on_front), "design")));
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string odds_sentence(const RankingView& view) {
  if (!view.has_odds()) return "";
  const study::DesignResult& winner = view.winner();
  double siblings = 0;
  for (const study::DesignResult& design : view.ranking.feasible)
    if (design.id.family == winner.id.family && design.id != winner.id) siblings += design.odds.of_winning;
  std::string text = fmt::format("How sure: in {} draws of the uncertain inputs it wins {}",
                                 with_commas(view.study.uncertainty.value_or(study::Uncertainty{}).samples),
                                 percent(winner.odds.of_winning));
  if (!view.study.families[winner.id.family].space.axes.empty() && view.ranking.rival())
    text += fmt::format(" and its siblings {}", percent(siblings));
  if (view.ranking.baseline.value_or(0) > 0)
    text += fmt::format("; it beats the baseline in {}", percent(winner.odds.of_beating_baseline));
  if (winner.odds.of_exceeding_budget > 0)
    text +=
        fmt::format("; its fleet passes the power budget in {}", percent(winner.odds.of_exceeding_budget));
  return text + ".";
}

std::string timeline_sentence(const RankingView& view) {
  const study::ProjectTimeline& timeline = view.study.costs.timeline;
  std::vector<std::string> sentences;
  if (const double years = timeline.years_of_waiting(); years > 0)
    sentences.push_back(
        fmt::format("All of this starts in {:.3g} months, when new designs are expected.", 12 * years));
  if (const double speedup = timeline.bought_speedup(); speedup > 1)
    sentences.push_back(fmt::format(
        "Bought and rented chips stand for successors that are {:.2f}x as fast at the same cost and "
        "power; today's would take that many times the chips.",
        speedup));
  if (timeline.workload_growth > 0)
    sentences.push_back(fmt::format("The work for all {} grows by {:g}% each year from today.", view.things(),
                                    100 * timeline.workload_growth));
  return sentences.empty() ? "" : fmt::format("Timeline: {}", fmt::join(sentences, " "));
}

std::string fleet_sentence(const RankingView& view) {
  const study::Demand& demand = view.demand();
  if (!demand.sizes_a_fleet()) return "";
  const study::Score& score = view.winner().score;
  const study::Fleet& fleet = score.fleet;
  const std::string text = fmt::format(
      "Fleet: {} on {} in {} and {}, rated {} MW, with a TCO of ${}", counted(fleet.replicas, "replica"),
      counted(fleet.chips, "chip"), counted(fleet.servers, "server"), counted(fleet.racks, "rack"),
      readable(fleet.power.value / 1e6), with_commas(score.tco.value * fleet.replicas));
  if (demand.work)
    return fmt::format(
        "{}. The work takes {} days, and ${} of that; other work is taken to pay for the rest.", text,
        readable(view.duration_of_work(score) / one_day), readable(view.price_of_work(score).value));
  const std::string freed = fleet.charged_chips < fleet.chips
                                ? fmt::format(
                                      " Better software frees chips for other work, so that TCO is for the "
                                      "{} that it needs on average.",
                                      with_commas(fleet.charged_chips))
                                : "";
  return fmt::format("{}. It delivers {} {}/s{}.{}", text, readable(fleet.delivered), view.things(),
                     demand.rate ? fmt::format(", with room for peaks of {:g} times that", demand.peak) : "",
                     freed);
}

std::string replicas_sentence(const RankingView& view) {
  if (!view.demand().sizes_a_fleet()) return "";
  const study::DesignResult& winner = view.winner();
  const auto place_of = [](const study::Performance& job) {
    return (job.run_chips > 0 ? "timed as one run on " : "each on ") + job.plan;
  };
  if (const study::Performance& job = winner.performances[0]; !view.is_mix())
    return fmt::format(
        "{} {}.", job.run_chips > 0 ? "They train as one run, timed on" : "Each replica runs on", job.plan);
  std::vector<std::string> parts;
  for (std::size_t job = 0; job < winner.parts.size(); ++job)
    if (const auto& part = winner.parts[job]; part && part->replicas_in_mix > 0)
      parts.push_back(fmt::format("{} for {}, {}", with_commas(part->replicas_in_mix),
                                  view.study.jobs[job].workload.name, place_of(part->performance)));
  return parts.empty() ? "" : fmt::format("Replicas: {}.", fmt::join(parts, "; "));
}

std::string software_sentence(const RankingView& view) {
  const study::Score& score = view.winner().score;
  std::vector<std::string> losses;
  for (const auto& [rival, share] : view.ranking.losing_shares)
    if (view.ranking.feasible[rival].score.perf_per_tco() < score.perf_per_tco())
      losses.push_back(fmt::format("at {} it would lose to {}", percent(share), view.label(rival)));
  if (losses.empty()) return "";
  const std::string reach = percent(score.first_share) == percent(score.mean_share)
                                ? ""
                                : fmt::format(" on average, and {} at first", percent(score.first_share));
  return fmt::format("Software: its share is {}{}; {}.", percent(score.mean_share), reach,
                     fmt::join(losses, ", and "));
}

std::string building_sentence(const RankingView& view, const study::BuildOrBuy& choice) {
  const bool is_rented = view.ranking.feasible[choice.bought].score.payment == hardware::Payment::Rented;
  const std::string own = choice.built == 0 ? "it" : view.label(choice.built);
  const std::string vendors = view.label(choice.bought);
  const std::string volume = with_commas(view.ranking.feasible[choice.built].score.volume);
  const std::string building = choice.volume ? fmt::format("building {} beats {} from {} on", own, vendors,
                                                           counted(*choice.volume, "chip"))
                                             : fmt::format("building {} beats {} at no volume", own, vendors);
  const std::string buying =
      choice.winning_price
          ? fmt::format("wins below ${}{}, and costs ${}", readable(choice.winning_price->value),
                        is_rented ? " an hour" : "", readable(choice.price.value))
          : "would lose even if it were free";
  return fmt::format("Build or {}: {}. Against {} built, {} {}.", is_rented ? "rent" : "buy", building,
                     volume, vendors, buying);
}

std::string capex_sentence(const RankingView& view) {
  // A rented chip has no CapEx to be ranked by.
  const auto by_capex =
      std::ranges::max_element(view.ranking.feasible, {}, [](const study::DesignResult& design) {
        return design.score.capex.value > 0 ? design.score.perf / design.score.capex.value : 0;
      });
  if (by_capex == view.ranking.feasible.begin() || view.winner().score.capex.value == 0) return "";
  return fmt::format(
      "Perf/CapEx would pick another winner, {}, whose work costs {}% more over its life.", by_capex->label,
      readable(100 * (view.winner().score.perf_per_tco() / by_capex->score.perf_per_tco() - 1)));
}

std::string range_sentence(const RankingView& view) {
  std::vector<std::string> ends;
  ends.reserve(view.ranking.range_ends.size());
  for (const auto& [key, value, is_top] : view.ranking.range_ends)
    ends.push_back(fmt::format("the {} {} ({})", is_top ? "most" : "least", key, value));
  return ends.empty()
             ? ""
             : fmt::format(
                   "End of the range: it has {} that the study tries, so a better design may lie beyond.",
                   fmt::join(ends, " and "));
}

void add_demand_notes(const RankingView& view, std::vector<std::string>& notes) {
  if (!view.demand().sizes_a_fleet()) return;
  notes.push_back(fmt::format(
      "Owned fleets have {:g}% of spare chips, in whole servers. A new design's NRE is spread over its "
      "fleet, "
      "unless you give it a larger 'volume'. Megawatts are the computers' rating, before the PUE.",
      100 * view.study.costs.datacenter.spares));
  if (std::ranges::any_of(view.ranking.feasible, [](const study::DesignResult& design) {
        return design.score.payment == hardware::Payment::Rented;
      }))
    notes.emplace_back(
        "Unless 'rent_reserved' is set, a rented chip is paid for only while it works, as if it could always "
        "be had for the peak.");
  for (const workload::Job& job : view.study.jobs)
    if (const std::optional<double> rate = workload::offered_rate(job))
      notes.push_back(
          fmt::format("A replica of {} is the fewest chips that serve {} requests/s, and the fleet repeats "
                      "it. If that takes only a few, they may be "
                      "far from full: raise the workload's 'rate' until the cost stops falling.",
                      job.workload.name, readable(*rate)));
  if (std::ranges::any_of(view.study.jobs, [](const workload::Job& job) {
        return job.workload.kind() == workload::TaskKind::Train;
      }))
    notes.emplace_back(
        "A fleet that trains is timed as one run, on the nearest power of two of its chips, with the "
        "exchange of gradients and the failures of that many. Its replicas are those of data parallelism.");
}

}  // namespace

std::vector<std::string> verdict_of(const RankingView& view) {
  if (view.ranking.feasible.empty())
    return {view.study.searches() ? "No feasible design was found. " + search_sentence(view)
                                  : "No design is feasible."};
  std::vector<std::string> sentences{winner_sentence(view),  search_sentence(view), timeline_sentence(view),
                                     odds_sentence(view),    fleet_sentence(view),  replicas_sentence(view),
                                     software_sentence(view)};
  std::ranges::move(grounds_sentences(view.ranking.grounds), std::back_inserter(sentences));
  sentences.push_back(range_sentence(view));
  for (const study::BuildOrBuy& choice : view.ranking.build_or_buy)
    sentences.push_back(building_sentence(view, choice));
  sentences.push_back(capex_sentence(view));
  std::erase(sentences, "");
  return sentences;
}

std::vector<std::string> grounds_sentences(std::span<const study::LeadGround> grounds) {
  std::vector<std::string> sentences;
  for (auto first = grounds.begin(); first != grounds.end();) {
    const study::LeadGround& shared = *first;
    std::vector<std::string> leads;
    for (; first != grounds.end() && first->rival == shared.rival; ++first)
      leads.push_back(fmt::format("{:.2f}x {}", first->lead_without, first->change));
    sentences.push_back(fmt::format("Not the chip alone: the lead of {:.2f}x over {} would be {}.",
                                    shared.lead, shared.rival, fmt::join(leads, "; ")));
  }
  return sentences;
}

std::string sensitivity_table(std::span<const study::Sensitivity> sensitivities, const std::string& ratio) {
  if (sensitivities.empty()) return "";
  TextTable table({"input", ">from", ">to", ">ratio from", ">to"});
  for (const study::Sensitivity& sensitivity :
       sensitivities.first(std::min(sensitivities_shown, sensitivities.size())))
    table.add({sensitivity.input, sensitivity.low_text, sensitivity.high_text,
               fmt::format("{:.2f}x", sensitivity.lead_at_low),
               fmt::format("{:.2f}x", sensitivity.lead_at_high)});
  return "\n" + paragraph(fmt::format("The inputs that matter most to {}:", ratio)) + table.str();
}

std::string winners_lead(const RankingView& view) {
  const std::size_t other = view.ranking.sensitivities_against;
  return "the winner's perf/TCO over " + (other == 0 ? "its estimate" : "that of " + view.label(other));
}

std::vector<std::string> ranking_notes(const RankingView& view) {
  const std::vector<study::DesignResult>& designs = view.ranking.feasible;
  std::vector<std::string> notes = study_notes(view.study);
  for (const auto& [family, key] : view.ranking.idle_keys)
    notes.push_back(fmt::format("For {}, varying '{}' changed nothing.", family, key));
  const auto add_if_any = [&](auto test, std::string_view pattern) {
    if (const auto count = std::ranges::count_if(designs, test); count > 0)
      notes.push_back(
          fmt::format(fmt::runtime(pattern), count == std::ssize(designs) ? "all" : with_commas(count)));
  };
  if (std::ranges::any_of(view.study.jobs, &workload::Job::searches_load))
    notes.emplace_back(
        "A '*' marks a design whose load the scheduler has borne out in a replay. The others have that of a "
        "closed form, which is usually up to a fifth too low; 'simulate: true' replays them all.");
  add_if_any([](const study::DesignResult& design) { return design.is_sketched(); },
             "{} designs, marked '~', were only sketched, since they could not reach the best ten. A sketch "
             "is usually up to a fifth lower again.");
  const engine::Software& software = *view.study.jobs[0].software;
  notes.push_back(fmt::format(
      "The column 'software' is the share of {} speed that a chip's kernels reach, on average over its life. "
      "{}Less is a "
      "measured residual, or a new design's 'maturity'. Targets are met from the first day.",
      software.maturity ? "perfect code's" : "the simulated",
      software.maturity ? fmt::format("Mature software has {}. ", percent(*software.maturity)) : ""));
  for (const study::DesignFamily& family : view.study.families)
    if (const Setting* rent = find_setting(family.chip.settings, "rent");
        rent != nullptr && family.chip.chip.commercial.owner_volume && family.space.axes.empty())
      notes.push_back(fmt::format(
          "{} can only be rented, here at {}. With a 'volume' it is priced as its owner builds it.",
          family.name, rent->text));
  add_demand_notes(view, notes);
  add_if_any(
      [](const study::DesignResult& design) { return design.peak_power() > design.score.tdp; },
      "In {} of the designs, marked '!', the hottest kernel would pass the rated power. Their clocks fall "
      "only if a whole pass would.");
  add_if_any(
      [](const study::DesignResult& design) { return design.score.mean_power > design.score.tdp * 1.05; },
      "In {} of the designs, the mean power passes the rating even at the slowest clock.");
  add_if_any(
      [&](const study::DesignResult& design) {
        return view.years_until_outgrown(design).value_or(HUGE_VAL) < view.study.costs.datacenter.years;
      },
      "In {} of the designs, the weights outgrow a replica's memory within its life. Larger replicas are "
      "taken "
      "to be as efficient.");
  notes.emplace_back(
      "The column 'trust' says whether a chip's constants are fitted to measured kernels, derived from such "
      "a chip (with the largest ratio between their main resources), or from a datasheet alone.");
  add_if_any([](const study::DesignResult& design) { return !design.trust().is_validated; },
             "For {} of these designs, no measurement is of this very work, so they count as unvalidated. "
             "Their ranges have the error of searched deployments against measured frontiers, widened with "
             "the distance from those; see docs/accuracy.md.");
  notes.push_back(cost_note());
  return notes;
}

}  // namespace tcosim::app
