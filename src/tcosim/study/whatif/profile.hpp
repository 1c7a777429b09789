#pragma once

#include "tcosim/study/whatif/design_profile.hpp"

namespace tcosim::study {

/// Where the time and the power of one chip go.
struct Profile {
  struct Share {
    std::string name;
    engine::Bottleneck bottleneck;
    /// The operator's fraction of the total time.
    double share;
    /// Rates while the operator runs. A multiply-add counts as two ops.
    double ops_per_second;
    double dram_bytes_per_second;
  };

  struct Point {
    Seconds latency;
    /// Throughput per chip.
    double perf;
    double batch;
  };

  /// The plan's latency-throughput curve.
  struct Curve {
    /// Names the latency that is plotted: TTFT, TPOT or a sample's latency.
    std::string measure;
    std::optional<Seconds> target;
    Point chosen;
    std::vector<Point> points;
  };

  std::vector<Share> operators;
  double peak_ops_per_second;
  Bandwidth peak_bandwidth;
  /// The components add up to the chip's mean power.
  EnumArray<engine::PowerComponent, Watts> power;
  /// None for training, and for a prefill pool.
  std::optional<Curve> curve;
};

Profile profile_of(const PoolRun& pool_run);

}  // namespace tcosim::study
