#pragma once

#include "tcosim/study/ranking.hpp"

namespace tcosim {

/// Fills in each feasible design's odds, and the swings. It prices the designs again for each draw of the
/// inputs, and simulates nothing. The result does not depend on the number of threads.
void add_uncertainty(const Study& study, Ranking& ranking);

}  // namespace tcosim
