#pragma once

#include <cstdint>
#include <functional>

#include "tcosim/support/base/feasible.hpp"

namespace tcosim::system {

/// What running one batch size showed.
struct BatchTrial {
  /// Work per second with every batch full, ignoring the limits on memory and latency.
  double throughput;
  /// The throughput within those limits of a batch of this size, or of a larger one if it took no longer; 0
  /// if it breaks a limit.
  std::function<double(std::int64_t batch)> delivered;
};

/// The batch, up to `batch_limit`, that delivers most; 1 if none delivers anything. That is often not the
/// largest that fits: past some size, a model's activations no longer stay on chip.
///
/// The candidates are powers of two until throughput stops growing, and sizes between those wherever
/// throughput changes. They do not depend on the limits, which only rule candidates out, so a looser target
/// or more memory never gives less.
std::int64_t best_batch(const std::function<Feasible<BatchTrial>(std::int64_t batch)>& run);

}  // namespace tcosim::system
