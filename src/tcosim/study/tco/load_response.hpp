#pragma once

#include <vector>

#include "tcosim/study/tco/performance.hpp"

namespace tcosim::study {

/// How a job's throughput follows the speed of its steps, both as multiples of the simulated ones.
///
/// With no latency target, or one that is not reached, they are equal. At a target, slower steps also force a
/// smaller batch, and faster ones allow a larger one. `Performance::other_speeds` say by how much, and a
/// power law joins them.
class LoadResponse {
 public:
  explicit LoadResponse(const Performance& job);

  double operator()(double step_speed) const;

 private:
  /// Logarithms of a step's speed and of the throughput.
  using Point = std::pair<double, double>;

  /// Ordered by speed; empty if throughput is proportional to it.
  std::vector<Point> points_;
};

}  // namespace tcosim::study
