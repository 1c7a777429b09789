#pragma once

#include "tcosim/study/tco/chip_cost.hpp"

// How a chip's speed changes over its service life, which starts on the day that new designs arrive.

namespace tcosim::study {

/// When new designs arrive, and what changes meanwhile. `project_timeline_keys` documents each member.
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

  /// The expected years until new designs arrive, allowing for the chance of a respin.
  double years_of_waiting() const { return (lead_time + respin.delay * respin.chance) / one_year; }
  /// The speed-up that bought and rented chips gain during that wait.
  double bought_speedup() const;
  /// The expected cost of respinning this chip.
  Dollars respins(const ChipCost& chip_cost) const;
};

Keys project_timeline_keys(ProjectTimeline& timeline);

/// The fraction of a chip's simulated speed that its software reaches. It starts at `first`, and compounds by
/// `gain` each year up to `ceiling`.
struct SoftwareShare {
  double first = 1;
  double gain = 0;
  double ceiling = 1;

  double at(double years) const;
  /// The mean over `years` of the share divided by the work per token, which grows by `growth` each year.
  double mean(double years, double growth = 0) const;
};

/// With `runs_libraries`, the simulation already includes mature software's losses. The share is then
/// relative to mature software, so that they do not count twice, and is capped at 1.
SoftwareShare software_share(const ChipCost& chip_cost, bool runs_libraries);

/// Mean and minimum speed over a period, as multiples of the chip's speed today with perfect software.
struct Speed {
  double mean;
  double least;
  /// The mean `SoftwareShare` alone, without the timeline's effects.
  double software;
};

Speed speed_over(double years, const ChipCost& chip_cost, const SoftwareShare& share,
                 const ProjectTimeline& timeline);

}  // namespace tcosim::study
