#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/ranking_view.hpp"

namespace tcosim::app {
namespace {

void append(Row& row, const Row& more) { row.insert(row.end(), more.begin(), more.end()); }

Field optional_field(std::string name, std::optional<double> value) {
  return value ? Field{std::move(name), *value} : Field{std::move(name)};
}

Row cost_fields(const RankingView& view, const study::Score& score, const std::string& things) {
  const bool is_whole = std::abs(score.chips / std::round(score.chips) - 1) < 1e-9;
  return {{"perf", score.perf},
          {"perf_unit", things + "/s"},
          {"capacity", score.capacity},
          is_whole ? count_field("chips", score.chips) : Field{"chips", score.chips},
          {"capex_usd", score.capex.value},
          {"opex_usd_per_year", score.yearly_opex.value},
          {"tco_usd", score.tco.value},
          {"perf_per_tco", score.perf_per_tco()},
          score.capex.value > 0 ? Field{"perf_per_capex", score.perf / score.capex.value}
                                : Field{"perf_per_capex"},
          {"perf_per_system_watt", score.perf / score.system_tdp.value},
          {"usd_per_million_" + things, view.dollars_per_million(score.perf_per_tco())},
          {"embodied_co2e_kg", score.embodied_carbon.value / 1e3},
          {"operating_co2e_kg", score.operating_carbon.value / 1e3},
          {"co2e_g_per_million_" + things, view.grams_per_million(score)},
          {"software_share", score.mean_share},
          {"first_software_share", score.first_share}};
}

Row plan_fields(const workload::Job& job, const study::Performance& done) {
  Row fields{{"plan", done.plan}, count_field("batch", done.batch)};
  if (!job.formats.empty()) fields.push_back({"format", job.formats[done.format].name});
  if (job.workload.kind() == workload::TaskKind::Serve)
    fields.push_back({"chunk_tokens", done.pools[0].chunk_tokens});
  append(fields, latency_fields(job, done.ttft, done.tpot, done.latency));
  return fields;
}

Row fleet_fields(const RankingView& view, const study::Score& score) {
  const study::Fleet& fleet = score.fleet;
  Row fields{count_field("replicas", fleet.replicas),
             count_field("fleet_chips", fleet.chips),
             count_field("fleet_chips_charged", fleet.charged_chips),
             count_field("fleet_servers", fleet.servers),
             count_field("fleet_racks", fleet.racks),
             {"fleet_mw", fleet.power.value / 1e6},
             {"fleet_perf", fleet.delivered},
             {"fleet_tco_usd", score.tco.value * fleet.replicas}};
  if (view.demand().work > 0)
    append(fields, {{"work_usd", view.price_of_work(score).value},
                    {"work_days", view.duration_of_work(score) / one_day}});
  return fields;
}

Row odds_fields(const RankingView& view, const study::MonteCarloStats& odds) {
  const std::string beats = "beats_baseline_probability";
  return {{"perf_per_tco_p10", odds.p10},
          {"perf_per_tco_p90", odds.p90},
          {"win_probability", odds.of_winning},
          view.ranking.baseline ? Field{beats, odds.of_beating_baseline} : Field{beats}};
}

}  // namespace

std::string RankingView::name(std::size_t place) const {
  const study::DesignFamily& family = study.families[ranking.feasible[place].id.family];
  return family.space.axes.empty() ? label(place)
                                   : fmt::format("{} (#{})", family.name, with_commas(place + 1));
}

std::optional<double> RankingView::gain(const study::Score& score) const {
  if (!ranking.baseline) return std::nullopt;
  return score.perf_per_tco() / ranking.feasible[*ranking.baseline].score.perf_per_tco();
}

double RankingView::dollars_per_million(double perf_per_tco) const {
  return 1e6 / (perf_per_tco * study.costs.datacenter.life().value);
}

double RankingView::grams_per_million(const study::Score& score) const {
  return dollars_per_million(score.perf / (score.embodied_carbon + score.operating_carbon).value);
}

Dollars RankingView::price_of_work(const study::Score& score) const {
  return Dollars{dollars_per_million(score.perf_per_tco()) * demand().work.value_or(0) / 1e6};
}

std::optional<double> RankingView::years_until_outgrown(const study::DesignResult& design) const {
  const study::ProjectTimeline& timeline = study.costs.timeline;
  double headroom = HUGE_VAL;
  for (const study::Performance& job : design.performances) headroom = std::min(headroom, job.headroom);
  if (timeline.workload_growth == 0 || std::isinf(headroom)) return std::nullopt;
  return std::max(0.0,
                  std::log(headroom) / std::log1p(timeline.workload_growth) - timeline.years_of_waiting());
}

Row ranking_row(const RankingView& view, const study::DesignResult& design) {
  const study::Score& score = design.score;
  Row row{{"design", design.label}};
  append(row, cost_fields(view, score, view.things()));
  row.push_back(optional_field("ratio_to_baseline", view.gain(score)));
  if (view.demand().sizes_a_fleet()) append(row, fleet_fields(view, score));
  if (view.has_odds()) append(row, odds_fields(view, design.odds));
  if (view.has_odds() && view.demand().power_budget)
    row.push_back({"over_budget_probability", design.odds.of_exceeding_budget});
  append(row,
         {{"bound", std::string(name_of(score.bottleneck))},
          {"payment", std::string(name_of(score.payment))},
          {"bought", score.payment == hardware::Payment::Bought},
          score.payment == hardware::Payment::Built ? count_field("volume", score.volume) : Field{"volume"},
          {"die_area_mm2", score.die_area.value},
          {"tdp_w", score.tdp.value},
          {"mean_power_w", score.mean_power.value},
          {"peak_power_w", design.peak_power().value},
          {"peak_over_rating", design.peak_power() > score.tdp},
          {"system_tdp_w", score.system_tdp.value},
          {"response_ms", design.response().value * 1e3},
          {"pareto", design.is_on_front},
          {"replayed", design.is_replayed()},
          {"sketched", design.is_sketched()}});
  if (view.study.costs.timeline.workload_growth > 0)
    row.push_back(optional_field("outgrown_after_years", view.years_until_outgrown(design)));
  if (!view.is_mix()) append(row, plan_fields(view.study.jobs[0], design.performances[0]));
  append(row, trust_fields(design.trust()));
  append(row, varied_fields(view.study.varied(design.id)));
  return row;
}

Row infeasible_row(const RankingView& view, const study::DesignResult& design) {
  Row row{
      {"design", design.label}, {"cause", std::string(name_of(design.obstacle))}, {"reason", design.reason}};
  append(row, varied_fields(view.study.varied(design.id)));
  return row;
}

Row varied_fields(const Settings& values) {
  Row fields;
  for (const Setting& value : values) fields.push_back({"vary." + value.path, value.text});
  return fields;
}

Row part_row(const RankingView& view, const workload::Job& job, const std::string& design,
             const study::DesignResult::Part& part) {
  Row row{{"workload", job.workload.name}, {"design", design}};
  append(row, cost_fields(view, part.score, study::work_unit_of({&job, 1})));
  append(row, plan_fields(job, part.performance));
  if (part.replicas_in_mix > 0) row.push_back(count_field("replicas_in_mix", part.replicas_in_mix));
  return row;
}

void add_decision_fields(const RankingView& view, Report& report) {
  const study::Ranking& ranking = view.ranking;
  if (const study::ProjectTimeline& timeline = view.study.costs.timeline; !timeline.settings.empty())
    report.fields.insert(report.fields.end(), {{"years_until_arrival", timeline.years_of_waiting()},
                                               {"bought_speedup", timeline.bought_speedup()}});
  Report::List choices{"build_or_buy"};
  for (const study::BuildOrBuy& choice : ranking.build_or_buy) {
    const bool is_rented = ranking.feasible[choice.bought].score.payment == hardware::Payment::Rented;
    const std::string price = is_rented ? "rent_usd_per_hour" : "price_usd";
    choices.rows.push_back(
        {{"built", view.label(choice.built)},
         {"rival", view.label(choice.bought)},
         choice.volume ? count_field("break_even_volume", *choice.volume) : Field{"break_even_volume"},
         {price, choice.price.value},
         choice.winning_price ? Field{"winning_" + price, choice.winning_price->value}
                              : Field{"winning_" + price}});
  }
  report.lists.push_back(std::move(choices));

  Report::List shares{"losing_shares"};
  for (const auto& [rival, share] : ranking.losing_shares)
    shares.rows.push_back({{"rival", view.label(rival)}, {"software_share", share}});
  report.lists.push_back(std::move(shares));
  report.lists.push_back(grounds_list(ranking.grounds));
  Report::List ends{"range_ends"};
  for (const auto& [key, value, is_top] : ranking.range_ends)
    ends.rows.push_back({{"key", key}, {"value", value}, {"end", std::string(is_top ? "top" : "bottom")}});
  report.lists.push_back(std::move(ends));
  if (view.has_odds())
    report.lists.push_back(sensitivity_list(
        ranking.sensitivities, ranking.feasible.empty() ? "" : view.label(ranking.sensitivities_against)));
}

Report::List grounds_list(std::span<const study::LeadGround> grounds) {
  Report::List list{"lead_rests_on"};
  for (const study::LeadGround& ground : grounds)
    list.rows.push_back({{"rival", ground.rival},
                         {"ground", std::string(name_of(ground.kind))},
                         {"change", ground.change},
                         {"lead", ground.lead},
                         {"lead_without", ground.lead_without}});
  return list;
}

Report::List sensitivity_list(std::span<const study::Sensitivity> sensitivities, const std::string& against) {
  Report::List inputs{"inputs"};
  for (const study::Sensitivity& sensitivity : sensitivities)
    inputs.rows.push_back({{"input", sensitivity.input},
                           {"low", sensitivity.low_text},
                           {"high", sensitivity.high_text},
                           {"against", against},
                           {"ratio_at_low", sensitivity.lead_at_low},
                           {"ratio_at_high", sensitivity.lead_at_high}});
  return inputs;
}

}  // namespace tcosim::app
