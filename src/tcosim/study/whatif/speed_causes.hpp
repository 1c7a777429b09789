#pragma once

#include "tcosim/study/whatif/causes.hpp"

namespace tcosim::study {

/// Explains the change in throughput per chip, with perfect software, in three steps: each operator at the
/// old plan and batch, then the new plan, then the new batch.
std::vector<Reason> speed_causes(const DesignProfile& before, const DesignProfile& after);

}  // namespace tcosim::study
