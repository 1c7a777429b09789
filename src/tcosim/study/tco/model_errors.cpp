#include "tcosim/study/tco/model_errors.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tcosim::study {
namespace {

/// Work or a chip that is this many doublings from what was measured has twice the variance.
constexpr double doubling_distance = 2;
/// A chip with no measured relative counts as this far, and nothing as further.
constexpr double unmeasured_distance = 3;
constexpr double furthest = 4;

void add_error(const std::string& name, double& error, double mean_error,
               std::vector<UncertainInput>& inputs) {
  // A triangular deviate's mean magnitude is 1/3, so the range is three times the mean error.
  const double worst = 1 + 3 * mean_error;
  inputs.push_back({name, number_in(error), 1 / worst, 1, worst, fmt::format("{:.2f}x", 1 / worst),
                    fmt::format("{:.2f}x", worst)});
}

}  // namespace

double ModelErrors::slowdown(const Performance::Chips& pool) const {
  double all = 1;
  for (const BottleneckGroup limiter : values_of<BottleneckGroup>())
    all += pool.time_shares[limiter] * (inherited.time[limiter] * added.time[limiter] - 1);
  return all;
}

void add_error_inputs(ModelErrors& errors, const Performance& job, const Performance::Chips& pool,
                      const hardware::ChipDescription& chip, const hardware::Technology& technology,
                      std::vector<UncertainInput>& inputs) {
  using enum hardware::Trust::Level;
  const hardware::Trust& trust = pool.trust;
  const std::string& root = chip.lineage.front();
  const auto& times = technology.error.time;
  const double measured =
      job.has_experts ? technology.error.moe_deployment : technology.error.dense_deployment;
  const auto add = [&](ModelErrors::Part& part, double of_times, double widening, const std::string& chips) {
    for (const BottleneckGroup limiter : values_of<BottleneckGroup>())
      add_error(fmt::format("time for {} on {}", name_of(limiter), chips), part.time[limiter], of_times,
                inputs);
    add_error("whole deployments on " + chips, part.throughput, measured * widening, inputs);
  };
  const double of_work = std::min(job.novelty, furthest) / doubling_distance;
  const std::string_view new_class = hardware::unmeasured_class(chip);
  if (!new_class.empty())
    add(errors.added, times[Datasheet], furthest / doubling_distance, std::string(new_class));
  if (trust.level == Datasheet)
    return add(errors.inherited, times[Datasheet],
               std::hypot(1, of_work, unmeasured_distance / doubling_distance), root + " and its kin");
  add(errors.inherited, times[Calibrated], std::hypot(1, of_work), trust.relative + " and its kin");
  if (trust.distance == 1 || !new_class.empty()) return;
  // The error for derived chips was measured at distances of 2x or more, so nearer chips get less of it.
  const double further =
      std::sqrt(std::max(0.0, std::pow(times[Derived], 2) - std::pow(times[Calibrated], 2)));
  const double doublings = std::log2(trust.distance);
  add(errors.added, further * std::min(1.0, doublings), std::min(doublings, furthest) / doubling_distance,
      root == trust.relative ? "variants of " + root : root + " and its variants");
}

void add_launch_input(ChipCost& chip_cost, const hardware::ChipDescription& chip,
                      const hardware::Trust& trust, std::vector<UncertainInput>& inputs) {
  const Setting* stated = find_setting(chip.settings, "launch");
  const bool is_users = stated != nullptr && !in_catalogue(stated->where);
  // The range opens as a design moves away from the chip that was measured.
  const double doubt =
      trust.level == hardware::Trust::Level::Datasheet ? 1 : std::min(1.0, std::log2(trust.distance));
  if (is_users ? stated->range.empty() || stated->is_fitted : doubt == 0) return;
  Seconds& launch = chip_cost.chip.compute.launch;
  const auto end = [&](int i, Seconds usual) {
    return is_users ? Seconds{Key{.unit = "us"}.number({.text = stated->range[i]})}
                    : launch + (usual - launch) * doubt;
  };
  const Seconds low = end(0, std::min(launch, chip_cost.technology().least_launch));
  const Seconds high = end(1, std::max(launch, chip_cost.technology().most_launch));
  inputs.push_back({fmt::format("launch time on {} and its variants", chip.lineage.front()),
                    number_in(launch), low.value, launch.value, high.value, to_string(low), to_string(high)});
}

}  // namespace tcosim::study
