#pragma once

#include "tcosim/study/tco/performance.hpp"

// Parallelism plans, in words short enough for a table.

namespace tcosim::app {

/// The chips of each pool and how the model is split over them: "8 (TP8)", or "12 (EP4 DP3) + 48 (EP48)".
std::string short_plan(const study::Performance& performance);

/// Explains the notation of some short plans, leaving out what none of them uses.
std::string plan_legend(std::span<const std::string> plans);

}  // namespace tcosim::app
