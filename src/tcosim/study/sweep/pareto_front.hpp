#pragma once

#include <span>

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// Sets `is_on_front` for the Pareto front of perf/TCO, response time and a replica's TDP.
void mark_front(std::span<DesignResult> designs);

}  // namespace tcosim::study
