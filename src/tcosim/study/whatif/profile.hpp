#pragma once

#include "tcosim/study/whatif/design_profile.hpp"

namespace tcosim::study {

/// Where the time and the power of one chip go.
struct Profile {
  struct Share {
    std::string name;
    engine::Bottleneck bottleneck;
    /// Of the time.
    double share;
    /// While it runs. An op is half of a multiply-add.
    double ops_per_second;
    double dram_bytes_per_second;
  };

  struct Point {
    Seconds latency;
    /// Of each chip.
    double perf;
    double batch;
  };

  /// What its plan gives at other loads.
  struct Curve {
    /// Which latency it is.
    std::string measure;
    std::optional<Seconds> target;
    Point chosen;
    std::vector<Point> points;
  };

  std::vector<Share> operators;
  double peak_ops_per_second;
  Bandwidth peak_bandwidth;
  /// They add up to the mean.
  EnumArray<engine::PowerComponent, Watts> power;
  /// None for training, and for a pool of prompts.
  std::optional<Curve> curve;
};

Profile profile_of(const PoolRun& pool_run);

}  // namespace tcosim::study
