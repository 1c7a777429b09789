#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/comparison_words.hpp"
#include "tcosim/app/text/lead_words.hpp"
#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/plan_words.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/study/whatif/resource_gap.hpp"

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

std::string sides_table(const study::WhatIf& what_if, Detail detail) {
  using Side = const study::RankedDesign&;
  Side old = what_if.old_run;
  Side now = what_if.new_run;
  const std::vector<std::string> plans{short_plan(old.result.performances[0]),
                                       short_plan(now.result.performances[0])};
  TextTable table({"", ">before", ">after", ">ratio"});
  table.add({"paid", std::string(name_of(old.result.score.payment)),
             std::string(name_of(now.result.score.payment))});
  table.add({"chips (plan)", plans[0], plans[1]});
  const auto add = [&](const std::string& name, const std::function<double(Side)>& figure) {
    const double then = figure(old);
    const double value = figure(now);
    const auto text = [](double number) {
      return number == std::round(number) ? with_commas(number) : readable(number);
    };
    if (then > 0 || value > 0)
      table.add({name, text(then), text(value), then > 0 ? times(value / then) : ""});
  };
  const auto done = [](Side side) -> const study::Performance& { return side.result.performances[0]; };
  const std::string unit = priced_unit_of(old.study.jobs);
  add("batch", [&](Side side) { return done(side).batch; });
  add("mean TTFT, ms", [&](Side side) { return done(side).ttft.mean.value * 1e3; });
  add("tokens/s per user",
      [&](Side side) { return done(side).tpot.mean.value > 0 ? 1 / done(side).tpot.mean.value : 0; });
  add("mean latency, ms", [&](Side side) { return done(side).latency.mean.value * 1e3; });
  add(unit + "/s per chip", [](Side side) { return study::throughput_per_chip(side.result.score); });
  add("$ per chip-hour", [](Side side) { return study::cost_per_chip_hour(side).value; });
  add("$ per million " + unit, [](Side side) {
    return RankingView{side.study, {}}.dollars_per_million(side.result.score.perf_per_tco());
  });
  add("die area, mm2", [](Side side) { return side.result.score.die_area.value; });
  add("TDP, W", [](Side side) { return side.result.score.tdp.value; });
  if (detail == Detail::Verbose) {
    add("mean power, W", [](Side side) { return side.result.score.mean_power.value; });
    add("CapEx of all its chips, $", [](Side side) { return side.result.score.capex.value; });
    add("their OpEx, $ a year", [](Side side) { return side.result.score.yearly_opex.value; });
    add("their TCO, $", [](Side side) { return side.result.score.tco.value; });
  }
  const bool is_split = plans[0] != "1" || plans[1] != "1";
  return "\n" + table.fitted() + (is_split ? paragraph("chips (plan): " + plan_legend(plans), 2) : "");
}

std::string causes_table(const study::Comparison& comparison) {
  if (comparison.causes.empty()) return "";
  TextTable table({"cause", ">factor", "what changed"});
  for (const study::Reason& cause : per_dollar(comparison).causes)
    if (cause.kind != study::Reason::Kind::Rest || std::abs(cause.factor - 1) > 5e-4)
      table.add({cause.name, fmt::format("{:.3f}", cause.factor), cause.explanation});
  table.add({"work per dollar", fmt::format("{:.3f}", comparison.worth)});
  return "\n" +
         paragraph(
             "Each cause multiplies the work per dollar, so a factor above 1 favours the change. Costs are "
             "one "
             "chip's, over its life.") +
         table.fitted();
}

std::string signed_amount(double value) {
  return std::abs(value) < 0.05 ? "0" : (value > 0 ? "+" : "") + readable(value);
}

}  // namespace

Report what_if_report(const study::WhatIf& what_if) {
  const study::Comparison& comparison = what_if.comparison;
  const study::SampledRatio& lead = what_if.lead;
  const std::vector<std::string> verdict = verdict_of(what_if);
  std::vector<study::Sensitivity> per_life = lead.sensitivities;
  for (study::Sensitivity& each : per_life) {
    each.lead_at_low *= comparison.worth / comparison.ratio;
    each.lead_at_high *= comparison.worth / comparison.ratio;
  }
  const auto text = [&](Detail detail) {
    return heading_of(what_if.before.study()) + paragraphs(answer_of(what_if)) +
           sides_table(what_if, detail) + causes_table(comparison) +
           bullets("Also worth knowing:", findings_of(what_if)) +
           sensitivity_table(per_life, "the ratio of work per dollar", detail);
  };
  Report report{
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
      .text = text(Detail::Brief),
      .verbose_text = text(Detail::Verbose)};
  add_notes(what_if, report);
  return report;
}

Report what_if_report(const study::Moves& moves) {
  const study::RankedStudy& ranked = moves.ranked();
  const std::vector<std::string> verdict = verdict_of(moves);
  TextTable table({"key", ">from", ">to", ">perf/TCO", "", ">speed", ">added\nmm2", ">added\nTDP W",
                   ">added\nTCO $", "then limited by"});
  Report::List infeasible{"infeasible"};
  std::string refused;
  for (const study::Move& move : moves.all()) {
    const study::DesignResult& design = *move.result;
    if (design.reason.empty()) {
      table.add({move.key, move.from, move.to, fmt::format("{:.3f}x", move.worth),
                 move.is_uncertain ? "?" : "", fmt::format("{:.3f}x", move.perf),
                 signed_amount(move.area.value), signed_amount(move.tdp.value), signed_amount(move.tco.value),
                 std::string(study::bottleneck_words(design.score.bottleneck))});
      continue;
    }
    infeasible.rows.push_back({{"key", move.key},
                               {"from", move.from},
                               {"to", move.to},
                               {"cause", std::string(name_of(design.obstacle))},
                               {"reason", design.reason}});
    refused += paragraph(fmt::format("- {}: {}", design.label, design.reason), 2);
  }
  Report report{.kind = "whatif",
                .fields = {{"baseline", side_row(ranked, 1, moves.binding())},
                           {"verdict", fmt::format("{}", fmt::join(verdict, " "))}},
                .lists = {moves_list(moves), infeasible},
                .csv_lists = 2,
                .text = heading_of(ranked.study()) + paragraphs(verdict) + "\n" + table.fitted() +
                        "Speed is throughput, and all figures are per chip. A '?' marks a difference within "
                        "the model's uncertainty.\n" +
                        (refused.empty() ? "" : "\nInfeasible:\n" + refused)};
  add_notes(moves, report);
  return report;
}

}  // namespace tcosim::app
