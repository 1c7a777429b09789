#pragma once

#include <functional>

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
  /// What that wait makes of a chip's speed, as its successors gain and the work grows.
  double speed_on_arrival(const ChipCost& chip_cost) const;
  /// The expected cost of respinning this chip.
  Dollars respins(const ChipCost& chip_cost) const;
};

Keys project_timeline_keys(ProjectTimeline& timeline);

/// The quality of a chip's kernels, as a share of that of the simulated software. It starts at `first`, and
/// compounds by `gain` each year up to `ceiling`.
struct SoftwareShare {
  double first = 1;
  double gain = 0;
  double ceiling = 1;

  double at(double years) const;
  double years_to_mature() const;
  double mean(double years) const;
};

/// The `maturity` keys count from perfect code, and the simulated software has its own losses. So the share
/// is theirs over `simulated` (see `system::simulated_share`), up to 1.
SoftwareShare software_share(const ChipCost& chip_cost, std::optional<double> simulated);

/// A replica's throughput over a period.
struct Speed {
  double mean;
  double least;
  /// The mean share of a fleet for a steady demand that is still needed, as better software frees chips.
  double kept;
};

/// `speed_at` gives the throughput for today's work, which rises for `rising` years and then stays. The work
/// for each token grows by `growth` each year.
Speed speed_over(double years, double rising, double growth,
                 const std::function<double(double years)>& speed_at);

}  // namespace tcosim::study
