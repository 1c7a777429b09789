#pragma once

#include "tcosim/engine/fast/estimate.hpp"
#include "tcosim/hardware/chip/machine.hpp"

namespace tcosim::engine {

/// Each event at its own cost, plus idle power for the whole time. Padding multiplies zeros, and costs only
/// time. All but DRAM goes with the square of the voltage that `clock` needs.
Joules energy_of(const hardware::Machine& machine, const Activity& activity, Seconds time, Hertz clock);

/// With no work at all, which is less than what any work draws.
Watts resting_power(const hardware::Machine& machine);

}  // namespace tcosim::engine
