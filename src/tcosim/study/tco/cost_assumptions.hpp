#pragma once

#include "tcosim/study/tco/fleet.hpp"
#include "tcosim/study/tco/life.hpp"

namespace tcosim::study {

/// All of a study that turns speed into money.
struct CostAssumptions {
  Datacenter datacenter;
  ProjectTimeline timeline;
  Demand demand;
};

}  // namespace tcosim::study
