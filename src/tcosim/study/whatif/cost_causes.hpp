#pragma once

#include "tcosim/study/whatif/causes.hpp"

namespace tcosim::study {

/// Explains the change in one chip's TCO, by group of cost lines and then by service life.
std::vector<Reason> cost_causes(const RankedDesign& before, const RankedDesign& after);

}  // namespace tcosim::study
