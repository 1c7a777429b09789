#pragma once

#include "tcosim/system/timeline/kernel_cache.hpp"

namespace tcosim::system {

/// Fetches each matmul's weights into `dram.prefetch_buffer` while the DRAM would idle: during the calls
/// since the last matmul, and during its own launch. That shortens only a matmul that the DRAM bounds, and no
/// further than to the time of its next busiest unit. Experts are not known in time.
class WeightPrefetch {
 public:
  explicit WeightPrefetch(const hardware::Architecture& chip) : chip_(chip) {}

  /// Takes a pass's calls in their order.
  void shorten(const workload::Operator& op, CallTime& timed);

 private:
  const hardware::Architecture& chip_;
  /// Over all the layers.
  Seconds idle_;
};

}  // namespace tcosim::system
