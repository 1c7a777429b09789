#pragma once

#include "tcosim/study/whatif/causes.hpp"

namespace tcosim::study {

/// Explains the change in throughput per chip, with perfect software, in three steps: each operator at the
/// old plan and batch, then the new plan, then the new batch.
std::vector<Reason> speed_causes(const DesignProfile& before, const DesignProfile& after);

/// A design's speed with its first day's kernels over that with mature ones, which `speed_causes` compares.
double first_day_speed(const DesignProfile& design);

}  // namespace tcosim::study
