#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/plan_words.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

std::string winners_sentence(const study::SpeedCurves& curves) {
  const auto is_reached = [](const auto& stop) { return !stop.second.ranking.feasible.empty(); };
  const auto first = std::ranges::find_if(curves.stops, is_reached);
  if (first == curves.stops.end()) return "No design is feasible at any of these speeds.";
  std::string text = "Cheapest: " + first->second.ranking.feasible[0].label;
  for (const auto& [speed, below, above] : curves.crossovers)
    text += fmt::format("; from about {} tokens/s for each user, {}", readable(speed), above);
  if (curves.crossovers.empty()) text += ", at every speed";
  const auto last = std::ranges::find_if(curves.stops.rbegin(), curves.stops.rend(), is_reached);
  return last == curves.stops.rbegin()
             ? text + "."
             : fmt::format("{}. None reaches {:g} tokens/s.", text, std::prev(last)->first);
}

/// The plan of each of a design's workloads.
std::string plans_of(const study::Study& study, const study::DesignResult& design) {
  std::vector<std::string> plans;
  for (std::size_t job = 0; job < design.performances.size(); ++job) {
    const study::Performance& done = design.performances[job];
    const std::vector<workload::NumberFormat>& formats = study.jobs[job].formats;
    const std::string own = short_plan(done);
    plans.push_back(formats.size() > 1 ? fmt::format("{} in {}", own, formats[done.format].name) : own);
  }
  return fmt::format("{}", fmt::join(plans, " | "));
}

}  // namespace

Report curve_report(const study::SpeedCurves& curves) {
  study::Study study = curves.stops.begin()->second.study;
  for (workload::Job& job : study.jobs) job.workload.slo.tpot.reset();
  const std::string things = study::work_unit_of(study.jobs);
  std::vector<std::string> plans;
  Report report{.kind = "curve",
                .fields = {{"name", study.name}, {"workload", describe(study)}},
                .lists = {{"points"}, {"infeasible"}, {"crossovers"}},
                .csv_lists = 2,
                .notes = study_notes(study)};
  std::vector<std::string> tables;
  for (const study::DesignId id : curves.designs) {
    TextTable table({">tokens/s\nper user", ">" + things + "/s\nper chip",
                     ">$ per million\n" + priced_unit_of(study.jobs), ">cost vs\ncheapest", "chips (plan)"});
    for (const auto& [speed, stop] : curves.stops) {
      const RankingView view{stop.study, stop.ranking};
      const auto add = [&, target = speed](Row row, Report::List& list) {
        row.insert(row.begin() + 1, {"tokens_per_s_per_user", target});
        list.rows.push_back(std::move(row));
      };
      if (const auto found = std::ranges::find(stop.ranking.infeasible, id, &study::DesignResult::id);
          found != stop.ranking.infeasible.end()) {
        add(infeasible_row(view, *found), report.lists[1]);
        table.add({fmt::format("{:g}", speed), "-", "-", "-",
                   fmt::format("infeasible: {}", name_of(found->obstacle))});
      }
      const auto found = std::ranges::find(stop.ranking.feasible, id, &study::DesignResult::id);
      if (found == stop.ranking.feasible.end()) continue;
      Row row = ranking_row(view, *found);
      // The front is not worked out here.
      std::erase_if(row, [](const Field& field) { return field.name == "pareto"; });
      row.insert(row.begin() + 1, {"cheapest", found == stop.ranking.feasible.begin()});
      add(std::move(row), report.lists[0]);
      const double worth = found->score.perf_per_tco();
      table.add({fmt::format("{:g}", speed), readable(study::throughput_per_chip(found->score)),
                 (found->is_replayed() ? "*" : "") + readable(view.dollars_per_million(worth)),
                 fmt::format("{:.2f}x", view.winner().score.perf_per_tco() / worth),
                 plans.emplace_back(plans_of(stop.study, *found))});
    }
    tables.push_back(paragraph(fmt::format("{}, {}:", study.label(id),
                                           name_of(study.design(id).chip.commercial.payment()))) +
                     table.fitted());
  }
  for (const auto& [speed, below, above] : curves.crossovers)
    report.lists[2].rows.push_back(
        {{"tokens_per_s_per_user", speed}, {"winner_below", below}, {"winner_above", above}});
  Legend legend;
  legend.add(
      {.heading = "tokens/s per user",
       .meaning = "The least decode speed that each user must get. It replaces the study's TPOT target."});
  legend.add({.heading = "$ per million",
              .meaning = "TCO over the work delivered, prefill included. A '*' cost was checked by replaying "
                         "requests through a "
                         "simulated scheduler. The others use a queueing formula, whose throughput can be a "
                         "fifth too low."});
  legend.add({.heading = "chips (plan)", .meaning = plan_legend(plans)});
  report.text = paragraph(study.name) +
                paragraph(fmt::format("{}. {}", capitalised(describe(study)), timeline_sentence(study))) +
                "\n" + paragraph(winners_sentence(curves), 2) + "\n" +
                fmt::format("{}", fmt::join(tables, "\n")) + legend.str();
  report.notes.emplace_back(
      "These costs have no ranges. `tcosim sweep` at one speed says how sure its winner is.");
  report.add_general_note(cost_note());
  return report;
}

}  // namespace tcosim::app
