#pragma once

#include "tcosim/app/text/json.hpp"
#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/sweep/sweep.hpp"

namespace tcosim::app {

/// A design to trace, and its index on the page.
struct CurveSubject {
  study::RankedDesign design;
  std::size_t index;
};

/// Each design's cost at four other targets for each user's speed, chosen around the first design's speed.
/// Plans and loads are searched again without replays. Empty unless the workload streams tokens under a load
/// that can follow a target. `store` may be null.
Json curves_data(std::span<const CurveSubject> subjects, std::span<const double> lives, int jobs,
                 study::ResultStore* store);

}  // namespace tcosim::app
