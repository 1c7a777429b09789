#pragma once

#include "tcosim/study/whatif/causes.hpp"

namespace tcosim::study {

/// Explains the change in throughput per chip, with mature software, by kind of work. Each design runs its
/// own plan and batch: a design on its rival's would make causes that are large, depend on their order, and
/// cancel.
std::vector<Reason> speed_causes(const DesignProfile& before, const DesignProfile& after);

/// A design's speed on its first day, over that of `compared` with mature kernels, which `speed_causes`
/// explains. `compared` is the design itself, or the same chip with a later plan and load.
double first_day_speed(const DesignProfile& design, const DesignProfile& compared);

}  // namespace tcosim::study
