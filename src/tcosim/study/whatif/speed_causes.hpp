#pragma once

#include "tcosim/study/whatif/causes.hpp"

namespace tcosim::study {

/// Why a chip does more or less with perfect software: each operator at the old plan and batch, then the new
/// plan, then the new batch.
std::vector<Reason> speed_causes(const DesignProfile& before, const DesignProfile& after);

}  // namespace tcosim::study
