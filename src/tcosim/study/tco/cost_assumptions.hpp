#pragma once

#include "tcosim/study/tco/fleet.hpp"
#include "tcosim/study/tco/life.hpp"

namespace tcosim {

/// All of a study that turns speed into money.
struct Economy {
  Datacenter datacenter;
  Timeline timeline;
  Demand demand;
};

}  // namespace tcosim
