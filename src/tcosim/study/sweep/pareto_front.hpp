#pragma once

#include <span>

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// Sets `is_on_front`, over perf/TCO, the time of a response and a replica's rated power.
void mark_front(std::span<DesignResult> designs);

}  // namespace tcosim::study
