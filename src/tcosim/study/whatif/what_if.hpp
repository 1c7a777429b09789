#pragma once

#include "tcosim/study/sweep/lead_grounds.hpp"
#include "tcosim/study/sweep/sweep.hpp"
#include "tcosim/study/uncertainty/uncertainty.hpp"
#include "tcosim/study/whatif/causes.hpp"

namespace tcosim::study {

/// One chip running one workload in one datacenter, as files and flags give them.
struct Scenario {
  hardware::ChipDescription chip;
  Settings workload;
  Settings datacenter;
  /// Whether a change has made a built chip of one that can only be rented. The other side is then built too.
  bool has_lost_its_rent = false;
  bool sets_rent = false;

  /// Keys that start with `workload.` or `datacenter` change those; all others change the chip. The chip
  /// keeps its software maturity, unless the changes set that or alter how the chip is paid for.
  Scenario with(const Settings& changes) const;
  Scenario as_built() const { return {chip.as_built(), workload, datacenter}; }
};

/// A study that is built in memory and ranked on construction. `ranking` points into `studies`.
struct RankedStudy {
  RankedStudy(const Scenario& scenario, std::vector<DesignFamily> families, const SweepOptions& options);
  RankedStudy(const RankedStudy&) = delete;
  RankedStudy& operator=(const RankedStudy&) = delete;

  const Study& study() const { return studies.variants[0]; }
  /// Why the first design is infeasible, if it is.
  std::optional<Infeasible> why_not() const;
  /// The first design. Throws `InfeasibleError` if it is infeasible.
  RankedDesign first() const;

  StudySet studies;
  Ranking ranking;
};

/// Why one design is better or worse than another.
struct Comparison : Contrast {
  Comparison(const DesignProfile& before, const DesignProfile& after);

  /// After over before: `ratio` for perf/TCO, and `worth` for work per dollar. They differ only if the
  /// service lives do.
  double ratio;
  double worth;
  PerformanceLimits was;
  PerformanceLimits is;
};

/// Whether a difference is too small to rely on. `chance` is the probability that `after` is cheaper.
bool is_within_uncertainty(const Score& before, const Score& after, double worth, double chance);

/// Compares two scenarios, each with its own best schedules and plan.
struct WhatIf {
  WhatIf(const Scenario& baseline, const Scenario& changed, const std::string& changed_name, int jobs);

  RankedStudy before;
  RankedStudy after;
  DesignProfile old_run;
  DesignProfile new_run;
  Comparison comparison;
  SampledRatio lead;
  /// What the lead of the cheaper side rests on.
  std::vector<LeadGround> grounds;
  /// Whether both sides are priced as built, because a chip that can only be rented was changed.
  bool is_built_for_change;

  bool is_uncertain() const {
    return is_within_uncertainty(old_run.result.score, new_run.result.score, comparison.worth, lead.chance);
  }
};

}  // namespace tcosim::study
