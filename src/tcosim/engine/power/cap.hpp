#pragma once

#include <functional>

#include "tcosim/engine/power/load.hpp"

// The power cap. A chip lowers its clock, and its voltage with it, until its mean power is within its TDP.
// Work that is still over the TDP at a fifth of the nominal clock is infeasible.

namespace tcosim::engine {

/// How work runs when it repeats without a pause.
struct OperatingPoint {
  /// The clock period over the chip's nominal one; above 1 when it is throttled.
  double period = 1;
  Seconds time;
  Joules energy;
};

/// Whether a load stays within the TDP at the nominal clock. Its times at other clocks are not read.
bool is_within_cap(const Load& load, const hardware::Machine& machine);

/// The load at the clock that the cap allows.
Feasible<OperatingPoint> operating_point_of(const Load& load, const hardware::Machine& machine);

/// The clock that the cap allows, for kernels that can be executed again at any clock.
///
/// `time` is the kernels' time at the nominal clock, and `time_at` executes them at another; it is called
/// only if they are over the cap. DRAM and launches keep their speed, so the time is fitted as a + b / clock
/// through the latest two runs.
Feasible<Hertz> sustained_clock(const hardware::Machine& machine, const Activity& activity, Seconds time,
                                const std::function<Seconds(Hertz)>& time_at);

}  // namespace tcosim::engine
