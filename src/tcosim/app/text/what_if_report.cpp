#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/comparison_words.hpp"
#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

std::string heading_of(const study::Study& study) {
  return paragraph(fmt::format("{} {}, over {:g} years", study.name, describe(study),
                               study.costs.datacenter.years)) +
         "\n";
}

Row side_row(const study::RankedStudy& side, double ratio, const study::PerformanceLimits& binding) {
  Row row = ranking_row({side.study(), side.ranking}, side.first().result);
  std::erase_if(
      row, [](const Field& field) { return field.name.ends_with("probability") || field.name == "pareto"; });
  std::ranges::find(row, "ratio_to_baseline", &Field::name)->value = ratio;
  row.insert(row.end(), {{"batch_limit", std::string(name_of(binding.batch))},
                         {"at_power_cap", binding.is_at_power_cap}});
  return row;
}

std::string sides_table(const study::WhatIf& what_if) {
  const study::DesignResult& old = what_if.old_run.result;
  const study::DesignResult& now = what_if.new_run.result;
  TextTable table({"", ">before", ">after", ">ratio"});
  const std::vector<std::string> old_pools = split(old.performances[0].plan, ';');
  const std::vector<std::string> pools = split(now.performances[0].plan, ';');
  for (std::size_t i = 0; i < std::max(old_pools.size(), pools.size()); ++i)
    table.add(
        {i == 0 ? "plan" : "", i < old_pools.size() ? old_pools[i] : "", i < pools.size() ? pools[i] : ""});
  table.add({"paid", std::string(name_of(old.score.payment)), std::string(name_of(now.score.payment))});
  const auto add = [&](const std::string& name, auto figure) {
    const double then = figure(old.score, old.performances[0]);
    const double value = figure(now.score, now.performances[0]);
    const auto text = [](double number) {
      return number == std::round(number) ? with_commas(number) : readable(number);
    };
    if (then > 0 || value > 0)
      table.add({name, text(then), text(value), then > 0 ? times(value / then) : ""});
  };
  add("batch", [](const study::Score&, const study::Performance& done) { return done.batch; });
  add("first token, ms",
      [](const study::Score&, const study::Performance& done) { return done.ttft.mean.value * 1e3; });
  add("later tokens, ms",
      [](const study::Score&, const study::Performance& done) { return done.tpot.mean.value * 1e3; });
  add("latency, ms",
      [](const study::Score&, const study::Performance& done) { return done.latency.mean.value * 1e3; });
  add("die, mm2", [](const study::Score& score, const study::Performance&) { return score.die_area.value; });
  add("rating, W", [](const study::Score& score, const study::Performance&) { return score.tdp.value; });
  add("mean power, W",
      [](const study::Score& score, const study::Performance&) { return score.mean_power.value; });
  add(study::perf_unit(what_if.before.study().jobs[0]) + " delivered",
      [](const study::Score& score, const study::Performance&) { return score.perf; });
  add("CapEx, $", [](const study::Score& score, const study::Performance&) { return score.capex.value; });
  add("OpEx, $ a year",
      [](const study::Score& score, const study::Performance&) { return score.yearly_opex.value; });
  add("TCO, $", [](const study::Score& score, const study::Performance&) { return score.tco.value; });
  return table.str();
}

std::string causes_table(const study::WhatIf& what_if) {
  const study::Comparison& comparison = what_if.comparison;
  if (comparison.causes.empty()) return "";
  TextTable table({"cause", ">factor", ">before", ">after"});
  for (const study::Reason& cause : comparison.causes)
    if (cause.kind != study::Reason::Kind::Rest || std::abs(cause.factor - 1) > 5e-4)
      table.add({cause.name, fmt::format("{:.3f}", cause.factor), cause.before, cause.after});
  table.add({"perf/TCO", fmt::format("{:.3f}", comparison.ratio)});
  const std::string things = study::work_unit_of(what_if.before.study().jobs);
  return "\n" +
         paragraph(fmt::format("The factors multiply. An operator shows its time for each {}, and its bound; "
                               "costs are for each chip.",
                               things.substr(0, things.size() - 1))) +
         table.str();
}

std::string signed_amount(double value) {
  return std::abs(value) < 0.05 ? "0" : (value > 0 ? "+" : "") + readable(value);
}

}  // namespace

Report what_if_report(const study::WhatIf& what_if) {
  const study::Comparison& comparison = what_if.comparison;
  const study::SampledRatio& lead = what_if.lead;
  const std::vector<std::string> verdict = verdict_of(what_if);
  return {
      .kind = "whatif",
      .fields = {{"baseline", side_row(what_if.before, 1, comparison.was)},
                 {"changed", side_row(what_if.after, comparison.ratio, comparison.is)},
                 {"ratio", comparison.ratio},
                 {"ratio_p10", lead.p10},
                 {"ratio_p90", lead.p90},
                 {"cheaper_probability", lead.chance},
                 {"within_uncertainty", what_if.is_uncertain()},
                 {"verdict", fmt::format("{}", fmt::join(verdict, " "))}},
      .lists = {causes_list(comparison), sensitivity_list(lead.sensitivities, what_if.old_run.result.label),
                grounds_list(what_if.grounds)},
      .csv_lists = 1,
      .text = heading_of(what_if.before.study()) + paragraphs(verdict) + "\n" + sides_table(what_if) +
              causes_table(what_if) + sensitivity_table(lead.sensitivities, "that ratio"),
      .notes = notes_of(what_if)};
}

Report what_if_report(const study::Moves& moves) {
  const study::RankedStudy& ranked = moves.ranked();
  const std::vector<std::string> verdict = verdict_of(moves);
  TextTable table({"key", ">from", ">to", ">perf/TCO", "", ">speed", ">mm2", ">W", ">TCO $", "bound"});
  Report::List infeasible{"infeasible"};
  std::string refused;
  for (const study::Move& move : moves.all()) {
    const study::DesignResult& design = *move.result;
    if (design.reason.empty()) {
      table.add({move.key, move.from, move.to, fmt::format("{:.3f}x", move.worth),
                 move.is_uncertain ? "?" : "", fmt::format("{:.3f}x", move.perf),
                 signed_amount(move.area.value), signed_amount(move.tdp.value), signed_amount(move.tco.value),
                 std::string(name_of(design.score.bottleneck))});
      continue;
    }
    infeasible.rows.push_back({{"key", move.key},
                               {"from", move.from},
                               {"to", move.to},
                               {"cause", std::string(name_of(design.obstacle))},
                               {"reason", design.reason}});
    refused += paragraph(fmt::format("- {}: {}", design.label, design.reason), 2);
  }
  return {.kind = "whatif",
          .fields = {{"baseline", side_row(ranked, 1, moves.binding())},
                     {"verdict", fmt::format("{}", fmt::join(verdict, " "))}},
          .lists = {moves_list(moves), infeasible},
          .csv_lists = 2,
          .text = heading_of(ranked.study()) + paragraphs(verdict) + "\n" + table.str() +
                  "Figures are for each chip. A '?' marks a difference within the model's uncertainty.\n" +
                  (refused.empty() ? "" : "\nInfeasible:\n" + refused),
          .notes = notes_of(moves)};
}

}  // namespace tcosim::app
