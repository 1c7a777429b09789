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
  std::string things() const { return study::work_unit_of(study.jobs); }
  const study::DesignResult& winner() const { return ranking.feasible.front(); }
  std::string label(std::size_t place) const { return ranking.feasible[place].label; }

  /// Perf/TCO relative to the baseline's; none if the baseline is infeasible.
  std::optional<double> gain(const study::Score& score) const;
  /// Cost and CO2e per million tokens, samples or mixes.
  double dollars_per_million(double perf_per_tco) const;
  double grams_per_million(const study::Score& score) const;
  Dollars price_of_work(const study::Score& score) const;
  Seconds duration_of_work(const study::Score& score) const {
    return Seconds{demand().work.value_or(0) / score.fleet.delivered};
  }
  /// Years from the design's arrival until the weights outgrow its plan's memory; none if they do not grow.
  std::optional<double> years_until_outgrown(const study::DesignResult& design) const;
};

/// A design's fields.
Row ranking_row(const RankingView& view, const study::DesignResult& design);
Row infeasible_row(const RankingView& view, const study::DesignResult& design);
Row varied_fields(const Settings& values);
/// The fields for one workload of a mix.
Row part_row(const RankingView& view, const workload::Job& job, const std::string& design,
             const study::DesignResult::Part& part);
/// Adds the study-wide findings: break-even software shares, build or buy, and sensitivities.
void add_decision_fields(const RankingView& view, Report& report);

/// What a lead rests on, other than the chip: as a list, and as a sentence for each rival.
Report::List grounds_list(std::span<const study::LeadGround> grounds);
std::vector<std::string> grounds_sentences(std::span<const study::LeadGround> grounds);

/// Lists the sensitivities of a lead over the design named `against`.
Report::List sensitivity_list(std::span<const study::Sensitivity> sensitivities, const std::string& against);

/// The study's conclusions, in sentences.
std::vector<std::string> verdict_of(const RankingView& view);
/// A table of the inputs that matter most to a ratio; and the name of that ratio for a ranking.
std::string sensitivity_table(std::span<const study::Sensitivity> sensitivities, const std::string& ratio);
std::string winners_lead(const RankingView& view);
/// Adds the winner of each workload in a mix, and whether the detailed engine confirms the order.
void add_further_findings(const RankingView& view, Report& report);
/// A table of the best designs and the baseline; and a summary of the infeasible ones by cause.
std::string ranking_table(const RankingView& view);
std::string infeasible_table(const RankingView& view);
/// The ranking's assumptions and caveats.
std::vector<std::string> ranking_notes(const RankingView& view);

}  // namespace tcosim::app
