#pragma once

#include "tcosim/study/whatif/causes.hpp"

namespace tcosim::study {

/// Explains the change in throughput per chip, with mature software, by kind of work. Each design runs its
/// own plan and batch: a design on its rival's would make causes that are large, depend on their order, and
/// cancel.
std::vector<Reason> speed_causes(const DesignProfile& before, const DesignProfile& after);

/// A design's speed with its first day's kernels over that with mature ones, which `speed_causes` compares.
double first_day_speed(const DesignProfile& design);

}  // namespace tcosim::study
