// A ranking's assumptions and caveats.

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

void add_demand_notes(const RankingView& view, Report& report) {
  if (!view.demand().sizes_a_fleet()) return;
  report.add_general_note(
      fmt::format("Owned fleets have {:g}% of spare chips, in whole servers. A new design's NRE is spread "
                  "over its fleet, "
                  "unless you give it a larger 'volume'.",
                  100 * view.study.costs.datacenter.spares));
  if (std::ranges::any_of(view.ranking.feasible, [&](const study::DesignResult& design) {
        return design.score.payment == hardware::Payment::Rented &&
               design.score.perf < design.score.capacity &&
               !view.study.design(design.id).chip.commercial.rent_reserved;
      }))
    report.notes.emplace_back(
        "Unless 'rent_reserved' is set, a rented chip is paid for only while it works, as if more could "
        "always "
        "be had at the peak.");
  for (const workload::Job& job : view.study.jobs)
    if (const std::optional<double> rate = workload::offered_rate(job))
      report.notes.push_back(fmt::format(
          "The workload {} states a rate, so each replica serves only {} requests/s, however much more "
          "it could. Without 'rate', replicas are loaded as far as their targets allow.",
          job.workload.name, readable(*rate)));
  if (std::ranges::any_of(view.study.jobs, [](const workload::Job& job) {
        return job.workload.kind() == workload::TaskKind::Train;
      }))
    report.notes.emplace_back(
        "A training fleet is timed as one run on the nearest power of two of its chips, which is the plan "
        "shown.");
}

std::string leaders_evidence(const RankingView& view) {
  const std::size_t other = view.ranking.runner_up();
  return evidence_note(view.winner().trust(), view.name(0), view.ranking.feasible[other].trust(),
                       view.name(other));
}

void add_design_notes(const RankingView& view, Report& report) {
  const std::vector<study::DesignResult>& designs = view.ranking.feasible;
  const auto add_if_any = [&](auto test, std::string_view pattern) {
    const auto first = std::ranges::find_if(designs, test);
    if (first == designs.end()) return;
    const std::string name = view.name(first - designs.begin());
    const auto others = std::ranges::count_if(designs, test) - 1;
    report.notes.push_back(
        fmt::format(fmt::runtime(pattern),
                    others == 0 ? name : fmt::format("{} and {}", name, counted(others, "other design"))));
  };
  add_if_any(
      [](const study::DesignResult& design) { return design.score.mean_power > design.score.tdp * 1.05; },
      "For {}, the mean power exceeds the TDP even at the lowest clock.");
  add_if_any(
      [&](const study::DesignResult& design) {
        return view.years_until_outgrown(design).value_or(HUGE_VAL) < view.study.costs.datacenter.years;
      },
      "For {}, the growing weights outgrow a replica's memory within its life. Larger replicas are assumed "
      "to be "
      "as efficient.");
}

void add_method_notes(const RankingView& view, Report& report) {
  const study::Study& study = view.study;
  if (std::ranges::any_of(study.jobs, &workload::Job::searches_load))
    report.add_general_note(
        "Only the leading designs are replayed through the scheduler. The others use a queueing formula, "
        "whose "
        "throughput can be up to 20% too low; 'simulate: true' replays them all.");
  if (const auto count = std::ranges::count_if(view.ranking.feasible, &study::DesignResult::is_sketched);
      count > 0)
    report.add_general_note(fmt::format(
        "{} too far behind to reach the top ten had only a shorter search ('sketched' in CSV and JSON).",
        counted(count, "design")));
  if (const std::optional<double> mature = study.jobs[0].software->maturity)
    report.add_general_note(fmt::format(
        "Mature software runs kernels at {} of perfect code's speed. A chip on sale may be measured to reach "
        "less, "
        "and a new design starts at its 'maturity.share'. Latency targets are met from the first day.",
        percent(*mature)));
  for (const study::DesignFamily& family : study.families)
    if (const Setting* rent = find_setting(family.chip.settings, "rent");
        rent != nullptr && family.chip.chip.commercial.owner_volume && family.space.axes.empty())
      report.add_general_note(fmt::format(
          "{} can only be rented, here at {}. Give it a 'volume' to price it at its owner's cost to build.",
          family.name, rent->text));
  report.add_general_note(cost_note());
}

}  // namespace

void add_ranking_notes(const RankingView& view, Report& report) {
  if (!view.ranking.feasible.empty()) report.notes.push_back(leaders_evidence(view));
  std::ranges::move(study_notes(view.study), std::back_inserter(report.notes));
  for (const auto& [family, key] : view.ranking.idle_keys)
    report.notes.push_back(fmt::format("For {}, varying '{}' changed nothing.", family, key));
  add_demand_notes(view, report);
  add_design_notes(view, report);
  add_method_notes(view, report);
}

std::vector<std::string> ranking_notes(const RankingView& view) {
  Report report;
  add_ranking_notes(view, report);
  return report.notes;
}

}  // namespace tcosim::app
