#pragma once

#include "tcosim/study/sweep/sweep.hpp"
#include "tcosim/study/uncertainty/uncertainty.hpp"
#include "tcosim/study/whatif/causes.hpp"

namespace tcosim::study {

/// One chip at one job in one datacenter, as files and flags give them.
struct Scenario {
  hardware::ChipDescription chip;
  Settings workload;
  Settings datacenter;

  /// Keys that start with `workload.` or `datacenter` change those, and the others the chip. Its software
  /// stays as mature as it is, unless the changes say otherwise or alter how it is paid for.
  Scenario with(const Settings& changes) const;
};

/// A study that was made in memory, and has been ranked. Its results point into it.
struct RankedStudy {
  RankedStudy(const Scenario& scenario, std::vector<DesignFamily> families, int jobs);
  RankedStudy(const RankedStudy&) = delete;
  RankedStudy& operator=(const RankedStudy&) = delete;

  const Study& study() const { return studies.variants[0]; }
  /// Why its first design is infeasible, if it is.
  std::optional<Infeasible> why_not() const;
  /// Throws `InfeasibleError` if that design is.
  RankedDesign first() const;

  StudySet studies;
  Ranking ranking;
};

/// Why one design is better or worse than another.
struct Comparison {
  Comparison(const DesignProfile& before, const DesignProfile& after);

  /// Of perf/TCO, and of the work for each dollar; they differ only if the lives do.
  double ratio;
  double worth;
  std::vector<Reason> causes;
  Binding was;
  Binding is;
};

/// Whether a design's lead or lag is too small to rely on. `chance` is that of its being the cheaper.
bool is_within_uncertainty(const Score& before, const Score& after, double worth, double chance);

/// Two scenarios, each with its own best schedules and plan.
struct WhatIf {
  WhatIf(const Scenario& baseline, const Scenario& changed, const std::string& changed_name, int jobs);

  RankedStudy before;
  RankedStudy after;
  DesignProfile old_run;
  DesignProfile new_run;
  Comparison comparison;
  Lead lead;

  bool is_uncertain() const {
    return is_within_uncertainty(old_run.result.score, new_run.result.score, comparison.worth, lead.chance);
  }
};

}  // namespace tcosim::study
