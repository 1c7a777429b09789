#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tcosim/study/definition/study.hpp"
#include "tcosim/study/tco/tco_model.hpp"
#include "tcosim/system/deployment/rerun.hpp"

namespace tcosim::study {

/// One design's statistics over the Monte Carlo samples of the uncertain inputs.
struct MonteCarloStats {
  /// Percentiles of its perf/TCO.
  double p10 = 0;
  double p90 = 0;
  double of_winning = 0;
  double of_beating_baseline = 0;
  double of_exceeding_budget = 0;
};

/// How a design's jobs are simulated.
struct Trial {
  system::Scrutiny scrutiny = system::Scrutiny::Screened;
  /// For each job, what the fleet's size makes of its chips: in training those of the one run, and elsewhere
  /// the most in a replica, where a small demand would leave a larger one idle. 0, or no entry, leaves the
  /// job as it is.
  std::vector<std::int64_t> chips;
};

struct DesignResult {
  /// The result for one workload of a mix, priced as if it were the only one.
  struct Part {
    Performance performance;
    Score score;
    /// Its replicas in the fleet for the whole mix; 0 if no fleet is sized, or if the workloads share chips.
    double replicas_in_mix = 0;
  };

  DesignId id;
  std::string label;
  /// Why the design is infeasible; empty if it is feasible.
  std::string reason;
  Obstacle obstacle = Obstacle::Plan;
  /// For a design rejected before simulation: the factor by which it exceeds the limits.
  double excess = 1;
  bool is_simulated = false;
  Trial trial;
  /// Whether it is on the Pareto front of perf/TCO, response time and power.
  bool is_on_front = false;
  /// One for each job, or one for all jobs if they time-share a chip.
  std::vector<Performance> performances;
  Score score;
  MonteCarloStats odds;
  std::vector<std::optional<Part>> parts;

  /// Whether the scheduler has replayed it on each workload that serves.
  bool is_replayed() const;
  bool is_sketched() const { return trial.scrutiny == system::Scrutiny::Sketched; }
  /// The response time of the design's slowest workload.
  Seconds response() const;
  /// The first workload's trust level, marked validated only if every workload's is.
  hardware::Trust trust() const;
  /// The power that the design's hottest kernel would draw without throttling.
  Watts peak_power() const;
};

/// A feasible design, with the study that it belongs to.
struct RankedDesign {
  const Study& study;
  const DesignResult& result;
  /// The kernels that its sweep has kept, if there was one.
  std::shared_ptr<system::KernelCache> kernels;

  hardware::ChipDescription design() const { return study.design(result.id); }
};

/// How the winner's lead changes as one input goes from one end of its range to the other.
struct Sensitivity {
  std::string input;
  std::string low_text;
  std::string high_text;
  double lead_at_low;
  double lead_at_high;
};

/// The mean `SoftwareShare` at which the winner would only break even with a rival.
struct BreakEvenSoftwareShare {
  std::size_t rival;
  double share;
};

/// Compares the best built design with the best bought chip, or with the best rented one.
struct BuildOrBuy {
  std::size_t built;
  std::size_t bought;
  /// The break-even volume, above which building wins; none if it never does.
  std::optional<double> volume;
  /// The vendor's price today, and the price below which buying wins (none if it never does). For a rented
  /// chip both are per hour.
  Dollars price;
  std::optional<Dollars> winning_price;
};

/// Something other than its chip on which one design's lead over another rests.
struct LeadGround {
  enum class Kind : std::uint8_t { Rent, IdleHours, Host, Network, Launch, Format, HeadStart, Together };

  Kind kind;
  std::string rival;
  /// What would put the two on equal terms, and the ratio of their perf/TCO as it is and then.
  std::string change;
  double lead;
  double lead_without;
};
constexpr auto names_of(LeadGround::Kind /*unused*/) {
  return name_list("rent", "idle hours", "host", "network", "launch", "format", "head start", "together");
}

/// A varied key whose best value is the least or the most that was tried, so a better one may lie beyond.
struct RangeEnd {
  std::string key;
  std::string value;
  bool is_top;
};

/// The result of one study. Designs are referred to by their index in `feasible`.
struct Ranking {
  /// Best perf/TCO first; ties keep the study's order.
  std::vector<DesignResult> feasible;
  std::vector<DesignResult> infeasible;
  std::string baseline_label;
  /// None if the baseline is infeasible.
  std::optional<std::size_t> baseline;

  /// Varied keys that changed no result, as pairs of family name and key.
  std::vector<std::pair<std::string, std::string>> idle_keys;
  std::vector<BreakEvenSoftwareShare> losing_shares;
  std::vector<BuildOrBuy> build_or_buy;
  std::vector<LeadGround> grounds;
  std::vector<RangeEnd> range_ends;
  /// Largest effect first. The lead is the winner's perf/TCO over that of the design `sensitivities_against`,
  /// or over its own nominal value if no other design is feasible.
  std::vector<Sensitivity> sensitivities;
  std::size_t sensitivities_against = 0;
  /// Reruns on the detailed engine, for the best `Study::confirm` designs.
  std::vector<system::Confirmation> confirmations;
  /// The kernels that were tuned last, mostly the leaders', which a report need not tune again.
  std::shared_ptr<system::KernelCache> kernels;

  /// The best design outside the winner's family.
  std::optional<std::size_t> rival() const;
  /// `rival()`, and the best chip that ships, if that is neither it nor the winner.
  std::vector<std::size_t> rivals() const;
  /// The design to compare the winner with: the baseline, or else `rival()`, the second best, or itself.
  std::size_t runner_up() const;
};

}  // namespace tcosim::study
