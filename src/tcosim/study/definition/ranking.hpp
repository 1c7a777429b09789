#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tcosim/study/definition/study.hpp"
#include "tcosim/study/tco/tco_model.hpp"
#include "tcosim/system/deployment/rerun.hpp"

namespace tcosim::study {

/// What the draws of the uncertain inputs say of one design.
struct Odds {
  /// Percentiles of its perf/TCO.
  double p10 = 0;
  double p90 = 0;
  double of_winning = 0;
  double of_beating_baseline = 0;
  double of_passing_budget = 0;
};

struct DesignResult {
  /// A workload of a mix, as if it were the only one.
  struct Part {
    Performance performance;
    Score score;
    /// In the fleet for the whole mix; 0 if there is none, or if the workloads share chips.
    double replicas_in_mix = 0;
  };

  DesignId id;
  std::string label;
  /// Why it is infeasible; empty if it is not.
  std::string reason;
  Obstacle obstacle = Obstacle::Plan;
  /// If it was ruled out before simulating: by how many times it passes the limits.
  double excess = 1;
  bool is_simulated = false;
  /// Whether no other design is as good in perf/TCO, response and power, and better in one.
  bool is_on_front = false;
  /// As `Measured::whole`.
  std::vector<Performance> performances;
  Score score;
  Odds odds;
  std::vector<std::optional<Part>> parts;

  /// Of its slowest workload.
  Seconds response() const;
  /// The first workload's, but validated only if all are.
  hardware::Trust trust() const;
  /// What its hottest kernel would draw if the clock did not fall.
  Watts peak_power() const;
};

/// A feasible design, with the study that it belongs to.
struct RankedDesign {
  const Study& study;
  const DesignResult& result;

  hardware::ChipDescription design() const { return study.design(result.id); }
};

/// How one input alone, from one end of its range to the other, moves the winner's lead.
struct Sensitivity {
  std::string input;
  std::string low_text;
  std::string high_text;
  double lead_at_low;
  double lead_at_high;
};

/// The mean share of its software at which the winner is no better than a rival.
struct LosingShare {
  std::size_t rival;
  double share;
};

/// The best built design against the best that is bought, or the best that is rented.
struct BuildOrBuy {
  std::size_t built;
  std::size_t bought;
  /// The volume above which building wins; none if it never does.
  std::optional<double> volume;
  /// The vendor's price today, and that below which buying wins; none if it never does. For a rented chip
  /// these are for an hour.
  Dollars price;
  std::optional<Dollars> winning_price;
};

/// Numbers that stand for designs are places in `feasible`.
struct Ranking {
  /// Best first; equals keep the study's order.
  std::vector<DesignResult> feasible;
  std::vector<DesignResult> infeasible;
  std::string baseline_label;
  /// None if it is infeasible.
  std::optional<std::size_t> baseline;

  /// Varied keys that changed nothing, each after the name of its family.
  std::vector<std::pair<std::string, std::string>> idle_keys;
  std::vector<LosingShare> losing_shares;
  std::vector<BuildOrBuy> build_or_buy;
  /// The largest first. The lead is the ratio of the winner's perf/TCO to this design's, or if it is the only
  /// one, to its own estimate.
  std::vector<Sensitivity> sensitivities;
  std::size_t sensitivities_against = 0;
  /// For the first so many designs.
  std::vector<system::Confirmation> confirmations;

  /// The best design of another entry than the winner's.
  std::optional<std::size_t> rival() const;
  /// What the winner is held against: the baseline, or else its rival, the second, or itself.
  std::size_t runner_up() const;
};

}  // namespace tcosim::study
