#include "tcosim/study/tco/load_response.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::study {
namespace {

/// A speed at which the target cannot be met at all counts as this share of the throughput.
constexpr double least_gain = 0.02;

double step_speed_at(const Performance& job, double kernel_speed) {
  double chips = 0;
  double time = 0;
  for (const Performance::Chips& pool : job.pools) {
    chips += pool.count;
    time += pool.count * (pool.other != nullptr ? 1 : pool.step_time(kernel_speed));
  }
  return chips / time;
}

}  // namespace

LoadResponse::LoadResponse(const Performance& job) {
  if (job.other_speeds.empty()) return;
  // Steps may slow down to this before any latency reaches its target.
  const double edge = std::clamp(job.strain, least_gain, 1.0);
  points_ = {{0, 0}};
  if (edge < 1) points_.emplace_back(std::log(edge), std::log(edge));
  for (const auto& [kernel_speed, gain] : job.other_speeds) {
    // The same load at another speed is always a choice, if it meets the target.
    if (const double speed = step_speed_at(job, kernel_speed); speed > 1 || speed < edge)
      points_.emplace_back(
          std::log(speed),
          std::log(speed > 1 ? std::max(gain, speed) : std::clamp(gain, least_gain * speed, speed)));
  }
  std::ranges::sort(points_);
  if (points_.size() == 1) points_.clear();
}

double LoadResponse::operator()(double step_speed) const {
  if (points_.empty() || step_speed == 1) return step_speed;
  const double x = std::log(step_speed);
  if (const auto& [top, gain] = points_.back(); x >= top) return std::exp(gain + x - top);
  const auto above = std::ranges::upper_bound(points_.begin() + 1, points_.end() - 1, x, {}, &Point::first);
  const auto& [low, low_gain] = *(above - 1);
  const double slope = (above->second - low_gain) / (above->first - low);
  return std::exp(low_gain + (x - low) * (x < low ? std::max(1.0, slope) : slope));
}

}  // namespace tcosim::study
