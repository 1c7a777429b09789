#pragma once

#include "tcosim/study/tco/fleet.hpp"
#include "tcosim/study/tco/life.hpp"

namespace tcosim::study {

/// The parts of a study that turn performance into cost.
struct CostAssumptions {
  Datacenter datacenter;
  ProjectTimeline timeline;
  Demand demand;
};

}  // namespace tcosim::study
