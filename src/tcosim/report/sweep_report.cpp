#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/report/notes.hpp"
#include "tcosim/report/reports.hpp"
#include "tcosim/report/text_table.hpp"

namespace tcosim {
namespace {

/// More varied keys than this stay in the designs' labels.
constexpr std::size_t most_key_columns = 5;

class SweepWriter {
 public:
  SweepWriter(const Study& study, const Ranking& ranking) : study_(study), ranking_(ranking) {
    for (const DesignFamily& family : study.families)
      for (const Settings& axis : family.axes)
        if (std::ranges::count(varied_keys_, axis.front().path) == 0)
          varied_keys_.push_back(axis.front().path);
  }

  Report report() const {
    Report report{.kind = "sweep", .lists = {{"ranking"}, {"infeasible"}}, .csv_lists = 2};
    report.fields = {{"name", study_.name},
                     {"workload", describe(study_)},
                     {"years", study_.datacenter.years},
                     {"baseline", ranking_.baseline.label()},
                     count_field("evaluated", ranking_.feasible.size() + ranking_.infeasible.size())};
    for (const DesignResult& design : ranking_.feasible) report.lists[0].rows.push_back(row(design));
    for (const DesignResult& design : ranking_.infeasible)
      report.lists[1].rows.push_back({{"design", design.label()}, {"reason", design.reason}});

    std::string work = describe(study_);
    work[0] = static_cast<char>(std::toupper(work[0]));
    report.text =
        paragraph(fmt::format("{}, over {:g} years", study_.name, study_.datacenter.years)) + paragraph(work);
    report.text +=
        "\n" + (ranking_.feasible.empty() ? "No design is feasible.\n" : verdict() + "\n" + table());
    if (is_mix()) add_workloads(report);
    if (!ranking_.infeasible.empty()) report.text += "\nInfeasible:\n";
    for (const DesignResult& design : ranking_.infeasible)
      report.text += paragraph(fmt::format("- {}: {}", design.label(), design.reason), 2);

    report.notes = study_notes(study_);
    const auto hot = std::ranges::count_if(ranking_.feasible, [](const DesignResult& design) {
      return design.score.mean_power > design.score.tdp * 1.05;
    });
    if (hot > 0)
      report.notes.push_back(
          fmt::format("{} of the designs draw more than their rating, even at the slowest clock.", hot));
    report.notes.emplace_back(
        "The column 'trust' says whether a chip's constants are fitted to measured kernels, derived from "
        "such a chip (with the largest ratio between their main resources), or from a datasheet alone. "
        "Measurements cover only the time for each token of a real server's closed loop.");
    const auto unvalidated = std::ranges::count(
        ranking_.feasible, false, [](const DesignResult& design) { return design.score.trust.is_validated; });
    if (unvalidated > 0)
      report.notes.back() +=
          fmt::format(" So {} of these results are unvalidated.",
                      unvalidated == std::ssize(ranking_.feasible) ? "all" : with_commas(unvalidated));
    report.notes.push_back(cost_note());
    return report;
  }

 private:
  bool is_mix() const { return study_.jobs.size() > 1; }
  std::string unit() const { return is_mix() ? "mixes/s" : perf_unit(study_.jobs[0]); }
  /// "tokens", "samples" or "mixes"
  std::string things() const { return unit().substr(0, unit().size() - 2); }
  bool has_baseline() const { return ranking_.baseline.reason.empty(); }
  double gain(const Score& score) const {
    return score.perf_per_tco() / ranking_.baseline.score.perf_per_tco();
  }
  double dollars_per_million(const Score& score) const {
    return 1e6 / (score.perf_per_tco() * one_year.value * study_.datacenter.years);
  }

  static std::string value_of(const DesignResult& design, const std::string& key) {
    const auto found = std::ranges::find(design.varied, key, &std::pair<std::string, std::string>::first);
    return found == design.varied.end() ? "" : found->second;
  }

  Row cost_fields(const Score& score, const std::string& perf_unit) const {
    Row fields{{"perf", score.perf},
               {"perf_unit", perf_unit},
               score.chips == std::round(score.chips) ? count_field("chips", score.chips)
                                                      : Field{"chips", score.chips},
               {"capex_usd", score.capex.value},
               {"opex_usd_per_year", score.yearly_opex.value},
               {"tco_usd", score.tco.value},
               {"perf_per_tco", score.perf_per_tco()},
               {"perf_per_capex", score.perf_per_capex()},
               {"perf_per_system_watt", score.perf / score.system_tdp.value}};
    fields.push_back(
        {"usd_per_million_" + perf_unit.substr(0, perf_unit.size() - 2), dollars_per_million(score)});
    return fields;
  }

  static Row plan_fields(const Job& job, const Score& score) {
    Row fields{{"plan", score.plan}, count_field("batch", score.batch)};
    std::ranges::copy(latency_fields(job, score.ttft, score.tpot, score.latency), std::back_inserter(fields));
    return fields;
  }

  Row part_row(const Job& job, const std::string& design, const Score& score) const {
    Row row{{"workload", job.workload.name}, {"design", design}};
    for (const Row& more : {cost_fields(score, perf_unit(job)), plan_fields(job, score)})
      std::ranges::copy(more, std::back_inserter(row));
    return row;
  }

  /// Each design on each workload of a mix, and each workload's own winner.
  void add_workloads(Report& report) const {
    Report::List parts{"workloads"};
    Report::List winners{"winners"};
    TextTable table({"workload", "its own winner", "plan", ">$/M", ">the mix's winner"});
    for (std::size_t i = 0; i < study_.jobs.size(); ++i) {
      const Job& job = study_.jobs[i];
      std::optional<std::pair<std::string, Score>> best;
      std::string leaders = "-";
      for (const auto* designs : {&ranking_.feasible, &ranking_.infeasible}) {
        for (const DesignResult& design : *designs) {
          const std::optional<Score> score = design.parts.empty() ? std::nullopt : design.parts[i];
          if (!score) continue;
          parts.rows.push_back(part_row(job, design.label(), *score));
          if (!best && design.reason.empty()) leaders = readable(dollars_per_million(*score));
          if (!best || score->perf_per_tco() > best->second.perf_per_tco()) best = {design.label(), *score};
        }
      }
      if (!best) continue;
      const auto& [label, score] = *best;
      winners.rows.push_back(
          {{"workload", job.workload.name}, {"design", label}, {"perf_per_tco", score.perf_per_tco()}});
      table.add({job.workload.name, label, score.plan, readable(dollars_per_million(score)), leaders});
    }
    if (!winners.rows.empty()) report.text += "\n" + table.str();
    report.lists.insert(report.lists.end(), {std::move(winners), std::move(parts)});
  }

  Row row(const DesignResult& design) const {
    const Score& score = design.score;
    Row fields{{"design", design.label()}};
    std::ranges::copy(cost_fields(score, unit()), std::back_inserter(fields));
    fields.insert(fields.end(),
                  {has_baseline() ? Field{"ratio_to_baseline", gain(score)} : Field{"ratio_to_baseline"},
                   {"bound", std::string(name_of(score.bound))},
                   {"bought", score.is_bought},
                   {"die_area_mm2", score.die_area.value},
                   {"tdp_w", score.tdp.value},
                   {"mean_power_w", score.mean_power.value}});
    if (!is_mix()) std::ranges::copy(plan_fields(study_.jobs[0], score), std::back_inserter(fields));
    std::ranges::copy(trust_fields(score.trust), std::back_inserter(fields));
    for (const auto& [key, value] : design.varied) fields.push_back({"vary." + key, value});
    return fields;
  }

  std::string verdict() const {
    const DesignResult& winner = ranking_.feasible.front();
    const std::string baseline = ranking_.baseline.label();
    std::string text = fmt::format("Cheapest: {}, at ${} for a million {}", winner.label(),
                                   readable(dollars_per_million(winner.score)), things());
    if (!has_baseline()) {
      text += fmt::format(". The baseline, {}, is infeasible.", baseline);
    } else if (winner.label() == baseline) {
      text += ". It is the baseline.";
    } else {
      text += fmt::format(": {:.2f}x the perf/TCO of {}.", gain(winner.score), baseline);
    }
    const auto by_capex = std::ranges::max_element(
        ranking_.feasible, {}, [](const DesignResult& design) { return design.score.perf_per_capex(); });
    if (by_capex == ranking_.feasible.begin()) return paragraph(text);
    return paragraph(text) +
           paragraph(fmt::format(
               "Perf/CapEx would pick another winner, {}, whose work costs {}% more over its life.",
               by_capex->label(),
               readable(100 * (winner.score.perf_per_tco() / by_capex->score.perf_per_tco() - 1))));
  }

  std::string table() const {
    const bool has_key_columns = varied_keys_.size() <= most_key_columns;
    std::vector<std::string> headings{">#", "design"};
    if (has_key_columns)
      for (const std::string& key : varied_keys_)
        headings.push_back(">" + key.substr(key.starts_with("core.") ? 5 : 0));
    headings.insert(headings.end(), {">chips", ">batch", ">" + unit(), ">TCO $", ">$/M " + things(),
                                     ">vs base", "bound", "trust"});
    TextTable table(headings);
    int rank = 0;
    for (const DesignResult& design : ranking_.feasible) {
      const Score& score = design.score;
      std::vector<std::string> cells{std::to_string(++rank),
                                     has_key_columns ? design.family : design.label()};
      if (has_key_columns)
        for (const std::string& key : varied_keys_) cells.push_back(value_of(design, key));
      cells.insert(
          cells.end(),
          {fmt::format("{:.4g}", score.chips), is_mix() ? "" : with_commas(score.batch), readable(score.perf),
           with_commas(score.tco.value), readable(dollars_per_million(score)),
           has_baseline() ? fmt::format("{:.2f}x", gain(score)) : "-", std::string(name_of(score.bound)),
           score.trust.level == Trust::Level::Derived ? fmt::format("derived {:.1f}x", score.trust.distance)
                                                      : std::string(name_of(score.trust.level))});
      table.add(std::move(cells));
    }
    return table.str();
  }

  const Study& study_;
  const Ranking& ranking_;
  std::vector<std::string> varied_keys_;
};

}  // namespace

Report sweep_report(const Study& study, const Ranking& ranking) {
  return SweepWriter(study, ranking).report();
}

}  // namespace tcosim
