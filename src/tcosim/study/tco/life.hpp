#pragma once

#include "tcosim/study/tco/chip_cost.hpp"

// How a chip's speed changes over its life. The life starts on the day on which new designs arrive.

namespace tcosim::study {

/// `timeline_keys` says what each member means.
struct ProjectTimeline {
  Seconds lead_time;
  struct Respin {
    double chance = 0;
    Seconds delay = one_year / 2;
    std::optional<Dollars> price;
  } respin;
  double bought_gain = 0;
  double workload_growth = 0;

  Settings settings;

  /// Until new designs are expected.
  double years_of_waiting() const { return (lead_time + respin.delay * respin.chance) / one_year; }
  /// What bought and rented chips have gained by then.
  double bought_speedup() const;
  /// What respins of this chip are expected to cost.
  Dollars respins(const ChipCost& chip_cost) const;
};

Keys project_timeline_keys(ProjectTimeline& timeline);

/// The share of its simulated speed that a chip's software reaches: `first`, growing each year by `gain` up
/// to `ceiling`.
struct SoftwareShare {
  double first = 1;
  double gain = 0;
  double ceiling = 1;

  double at(double years) const;
  /// The mean over so many years, of the share divided by work that grows by `growth` each year.
  double mean(double years, double growth = 0) const;
};

/// A simulation of real libraries has mature software's losses already, so they do not count again, and
/// no share passes theirs.
SoftwareShare software_share(const ChipCost& chip_cost, bool runs_libraries);

/// Over some years, as multiples of a chip's speed today with perfect software.
struct Speed {
  double mean;
  double least;
  /// The mean of the software's share alone.
  double software;
};

Speed speed_over(double years, const ChipCost& chip_cost, const SoftwareShare& share,
                 const ProjectTimeline& timeline);

}  // namespace tcosim::study
