#pragma once

#include "tcosim/arch/machine.hpp"
#include "tcosim/sim/estimate.hpp"

namespace tcosim {

/// Each event at its own cost, plus idle power for the whole time. Padding multiplies zeros, and costs only
/// time.
Joules energy_of(const Machine& machine, const Activity& activity, Seconds time);

}  // namespace tcosim
