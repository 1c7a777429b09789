#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/report/notes.hpp"
#include "tcosim/report/ranking_view.hpp"
#include "tcosim/report/reports.hpp"
#include "tcosim/report/text_table.hpp"

namespace tcosim {
namespace {

/// More varied keys than this stay in the designs' labels.
constexpr std::size_t most_key_columns = 5;
/// The share of each design's time that must run on the detailed engine, for it to judge the order.
constexpr double least_rerun = 0.5;

/// Each heading with its cell.
using Cells = std::vector<std::pair<std::string, std::string>>;

std::vector<std::string> varied_keys(const Study& study) {
  std::vector<std::string> keys;
  for (const DesignFamily& family : study.families)
    for (const Settings& axis : family.axes)
      if (std::ranges::count(keys, axis.front().path) == 0) keys.push_back(axis.front().path);
  return keys;
}

void add_name(const std::vector<std::string>& keys, const DesignResult& design, Cells& cells) {
  cells.emplace_back("design", keys.size() > most_key_columns ? design.label() : design.family);
  if (keys.size() > most_key_columns) return;
  for (const std::string& key : keys) {
    const auto found = std::ranges::find(design.varied, key, &Cells::value_type::first);
    cells.emplace_back(">" + key.substr(key.starts_with("core.") ? 5 : 0),
                       found == design.varied.end() ? "" : found->second);
  }
}

void add_size(const RankingView& view, const Score& score, Cells& cells) {
  const Fleet& fleet = score.fleet;
  const bool is_fleet = view.demand().sizes_a_fleet();
  cells.emplace_back(">chips", is_fleet ? with_commas(fleet.chips)
                                        : fmt::format("{:.6g}", std::round(score.chips * 100) / 100));
  if (is_fleet) cells.emplace_back(">MW", readable(fleet.power.value / 1e6));
  if (view.demand().work > 0) {
    cells.emplace_back(">days", readable(view.duration_of_work(score) / one_day));
    cells.emplace_back(">price $", readable(view.price_of_work(score).value));
    return;
  }
  if (view.demand().rate == 0) cells.emplace_back(">" + view.things() + "/s", readable(fleet.delivered));
  cells.emplace_back(">TCO $", with_commas(score.tco.value * fleet.replicas));
}

void add_worth(const RankingView& view, const DesignResult& design, Cells& cells) {
  const Score& score = design.score;
  const auto dollars = [&](double perf_per_tco) { return readable(view.dollars_per_million(perf_per_tco)); };
  const std::optional<double> gain = view.gain(score);
  cells.emplace_back(">$/M " + view.things(), dollars(score.perf_per_tco()));
  if (view.has_odds()) {
    cells.emplace_back(">80% within", dollars(design.odds.p90) + "-" + dollars(design.odds.p10));
    cells.emplace_back(">wins", percent(design.odds.of_winning));
  }
  cells.emplace_back(">vs base", gain ? fmt::format("{:.2f}x", *gain) : "-");
  cells.emplace_back(">g CO2e/M", readable(view.grams_per_million(score)));
  cells.emplace_back(">software", percent(score.mean_share));
  cells.emplace_back("bound",
                     fmt::format("{}{}", name_of(score.bound), design.peak_power() > score.tdp ? " !" : ""));
  const Trust trust = design.trust();
  cells.emplace_back("trust", trust.level == Trust::Level::Derived
                                  ? fmt::format("derived {:.1f}x", trust.distance)
                                  : std::string(name_of(trust.level)));
}

std::string ranking_table(const RankingView& view) {
  const std::vector<std::string> keys = varied_keys(view.study);
  std::optional<TextTable> table;
  int rank = 0;
  for (const DesignResult& design : view.ranking.feasible) {
    Cells cells{{">#", std::to_string(++rank)}};
    add_name(keys, design, cells);
    add_size(view, design.score, cells);
    add_worth(view, design, cells);
    std::vector<std::string> headings;
    std::vector<std::string> texts;
    for (auto& [heading, text] : cells) {
      headings.push_back(std::move(heading));
      texts.push_back(std::move(text));
    }
    if (!table) table.emplace(std::move(headings));
    table->add(std::move(texts));
  }
  return table ? table->str() : "";
}

/// Each design on each workload of a mix, and each workload's own winner.
void add_workloads(const RankingView& view, Report& report) {
  Report::List parts{"workloads"};
  Report::List winners{"winners"};
  TextTable table({"workload", "its own winner", "plan", ">$/M", ">the mix's winner"});
  const auto dollars = [&](const DesignResult::Part& part) {
    return readable(view.dollars_per_million(part.score.perf_per_tco()));
  };
  for (std::size_t i = 0; i < view.study.jobs.size(); ++i) {
    const Job& job = view.study.jobs[i];
    const DesignResult::Part* best = nullptr;
    std::string label;
    std::string leaders = "-";
    for (const auto* designs : {&view.ranking.feasible, &view.ranking.infeasible}) {
      for (const DesignResult& design : *designs) {
        if (design.parts.empty()) continue;
        const std::optional<DesignResult::Part>& part = design.parts[i];
        if (!part) continue;
        parts.rows.push_back(part_row(view, job, design.label(), *part));
        if (best == nullptr && design.reason.empty()) leaders = dollars(*part);
        if (best != nullptr && part->score.perf_per_tco() <= best->score.perf_per_tco()) continue;
        best = &*part;
        label = design.label();
      }
    }
    if (best == nullptr) continue;
    winners.rows.push_back(
        {{"workload", job.workload.name}, {"design", label}, {"perf_per_tco", best->score.perf_per_tco()}});
    table.add({job.workload.name, label, best->performance.plan, dollars(*best), leaders});
  }
  if (!winners.rows.empty()) report.text += "\n" + table.str();
  report.lists.insert(report.lists.end(), {std::move(winners), std::move(parts)});
}

/// A design's perf/TCO is taken to fall as its time rises.
void add_confirmations(const RankingView& view, Report& report) {
  const Ranking& ranking = view.ranking;
  std::vector<double> worths;
  worths.reserve(ranking.confirmations.size());
  for (const Confirmation& each : ranking.confirmations)
    worths.push_back(ranking.feasible[worths.size()].score.perf_per_tco() / each.ratio);
  std::vector<std::size_t> order(worths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t place) { return worths[place]; });
  Report::List list{"confirmed"};
  TextTable table({">#", "design", ">time rerun", ">difference", ">$/M " + view.things(), ">new #"});
  for (std::size_t place = 0; place < worths.size(); ++place) {
    const auto [ratio, share] = ranking.confirmations[place];
    const std::string label = ranking.feasible[place].label();
    const std::int64_t rank = std::ranges::find(order, place) - order.begin() + 1;
    list.rows.push_back({{"design", label},
                         {"share_rerun", share},
                         {"time_ratio", ratio},
                         {"perf_per_tco", worths[place]},
                         {"rank", rank}});
    table.add({std::to_string(place + 1), label, percent(share), fmt::format("{:+.1f}%", 100 * (ratio - 1)),
               readable(view.dollars_per_million(worths[place])), std::to_string(rank)});
  }
  report.lists.push_back(std::move(list));
  const bool holds = std::ranges::is_sorted(order);
  const bool is_known =
      std::ranges::min(ranking.confirmations, {}, &Confirmation::share).share >= least_rerun;
  report.fields.push_back(is_known ? Field{"order_holds", holds} : Field{"order_holds"});
  const char* finding = holds                ? "the order of the best holds"
                        : order.front() == 0 ? "the winner stays, but the order changes"
                                             : "another design wins";
  report.text +=
      "\n" +
      paragraph(
          is_known
              ? fmt::format("With their main kernels on the detailed engine, {}:", finding)
              : fmt::format(
                    "The order is not confirmed: under {} of a design's time could be rerun. The rest is "
                    "outside kernels, in many small ones, or in kernels past the detailed engine's limits.",
                    percent(least_rerun))) +
      table.str();
}

}  // namespace

Report sweep_report(const Study& study, const Ranking& ranking) {
  const RankingView view{study, ranking};
  const double years = study.economy.datacenter.years;
  Report report{
      .kind = "sweep", .lists = {{"ranking"}, {"infeasible"}}, .csv_lists = 2, .notes = ranking_notes(view)};
  report.fields = {{"name", study.name},
                   {"workload", describe(study)},
                   {"years", years},
                   {"baseline", ranking.baseline_label},
                   count_field("evaluated", ranking.feasible.size() + ranking.infeasible.size())};
  for (const DesignResult& design : ranking.feasible)
    report.lists[0].rows.push_back(ranking_row(view, design));
  for (const DesignResult& design : ranking.infeasible)
    report.lists[1].rows.push_back({{"design", design.label()}, {"reason", design.reason}});
  add_decision_fields(view, report);

  std::string work = describe(study);
  work[0] = static_cast<char>(std::toupper(work[0]));
  report.text = paragraph(fmt::format("{}, over {:g} years", study.name, years)) + paragraph(work) + "\n";
  report.text += ranking.feasible.empty()
                     ? "No design is feasible.\n"
                     : verdict_of(view) + "\n" + ranking_table(view) + swings_table(view);
  if (view.is_mix()) add_workloads(view, report);
  if (!ranking.confirmations.empty()) add_confirmations(view, report);
  if (!ranking.infeasible.empty()) report.text += "\nInfeasible:\n";
  for (const DesignResult& design : ranking.infeasible)
    report.text += paragraph(fmt::format("- {}: {}", design.label(), design.reason), 2);
  return report;
}

}  // namespace tcosim
