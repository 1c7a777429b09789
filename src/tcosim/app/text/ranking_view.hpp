#pragma once

#include "tcosim/app/text/column_layout.hpp"
#include "tcosim/app/text/lead_words.hpp"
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
  /// A name for sentences: "gb200", or "own (#2)" for one of an entry's several designs.
  std::string name(std::size_t place) const;
  std::string baseline_name() const {
    return ranking.baseline ? name(*ranking.baseline) : ranking.baseline_label;
  }
  /// What a design's software share is a share of.
  std::string software_yardstick() const {
    return study.jobs[0].software->maturity ? "perfect code's" : "the named software's";
  }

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

/// What a lead rests on, other than the chip.
Report::List grounds_list(std::span<const study::LeadGround> grounds);
/// Lists the sensitivities of a lead over the design named `against`.
Report::List sensitivity_list(std::span<const study::Sensitivity> sensitivities, const std::string& against);

/// How sure it is that the winner is the cheapest.
struct Confidence {
  struct Contest {
    std::size_t rival;
    /// The share of the Monte Carlo samples in which the winner is cheaper.
    double chance;
  };
  /// "a clear win", "a likely win" or "a close call"; empty if there is no rival.
  std::string_view words;
  /// Against the baseline, and the best design of another entry.
  std::vector<Contest> contests;
};
Confidence confidence_of(const RankingView& view);

/// What the reader must know of the study before its answer: when it starts, and how much of it was searched.
std::vector<std::string> premises_of(const RankingView& view);
/// Who wins and at what cost, how sure that is, and why.
std::vector<std::string> answer_of(const RankingView& view);
/// The winner's fleet, and what would change the winner.
std::vector<std::string> findings_of(const RankingView& view);
/// All three in one list, without the parts of the answer that a page works out from its own comparison.
std::vector<std::string> verdict_of(const RankingView& view);
/// The name of the ratio that a ranking's sensitivities are of.
std::string winners_lead(const RankingView& view);
/// Adds the winner of each workload in a mix, and whether the detailed engine confirms the order.
void add_further_findings(const RankingView& view, Report& report);
/// Tables of the best designs and the baseline, whose columns are added to `legend`.
std::string ranking_table(const RankingView& view, Detail detail, Legend& legend);
/// A summary of the infeasible designs by cause.
std::string infeasible_table(const RankingView& view);

/// The ranking's assumptions and caveats: added to a report, and all of them as a list.
void add_ranking_notes(const RankingView& view, Report& report);
std::vector<std::string> ranking_notes(const RankingView& view);

}  // namespace tcosim::app
