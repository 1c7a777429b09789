#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::app {

/// A study's result, with the figures that follow from it.
struct RankingView {
  const study::Study& study;
  const study::Ranking& ranking;

  const study::Demand& demand() const { return study.costs.demand; }
  bool is_mix() const { return study.jobs.size() > 1; }
  bool has_odds() const { return study.uncertainty.has_value(); }
  bool seeks_front() const { return study.search && study.search->goal == study::Goal::Pareto; }
  std::string things() const { return study::things_of(study.jobs); }
  const study::DesignResult& winner() const { return ranking.feasible.front(); }
  std::string label(std::size_t place) const { return ranking.feasible[place].label; }

  /// Over the baseline; none if that is infeasible.
  std::optional<double> gain(const study::Score& score) const;
  /// For a million of what is delivered.
  double dollars_per_million(double perf_per_tco) const;
  double grams_per_million(const study::Score& score) const;
  Dollars price_of_work(const study::Score& score) const;
  Seconds duration_of_work(const study::Score& score) const {
    return Seconds{demand().work.value_or(0) / score.fleet.delivered};
  }
  /// From its first day until the weights no longer fit its plan; none if they do not grow.
  std::optional<double> years_until_outgrown(const study::DesignResult& design) const;
};

/// A design's fields.
Row ranking_row(const RankingView& view, const study::DesignResult& design);
Row infeasible_row(const RankingView& view, const study::DesignResult& design);
Row varied_fields(const Settings& values);
/// Those of one workload of a mix.
Row part_row(const RankingView& view, const workload::Job& job, const std::string& design,
             const study::DesignResult::Part& part);
/// Adds what is said of the study as a whole: the losing shares, build or buy, and the inputs that matter.
void add_decision_fields(const RankingView& view, Report& report);

/// The inputs that matter, against the design of this name.
Report::List sensitivity_list(std::span<const study::Sensitivity> sensitivities, const std::string& against);

/// The answer in sentences.
std::vector<std::string> verdict_of(const RankingView& view);
/// The inputs that matter most to a ratio; and in words, the ratio that a ranking's swings are of.
std::string sensitivity_table(std::span<const study::Sensitivity> sensitivities, const std::string& ratio);
std::string winners_lead(const RankingView& view);
/// The winners of a mix's workloads, and what the detailed engine made of the order.
void add_further_findings(const RankingView& view, Report& report);
/// The best designs and the baseline; and the infeasible ones, summed up by cause.
std::string ranking_table(const RankingView& view);
std::string infeasible_table(const RankingView& view);
/// What the reader should know of this ranking.
std::vector<std::string> ranking_notes(const RankingView& view);

}  // namespace tcosim::app
