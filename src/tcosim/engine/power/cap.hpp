#pragma once

#include <functional>

#include "tcosim/engine/fast/estimate.hpp"
#include "tcosim/hardware/chip/machine.hpp"

namespace tcosim::engine {

/// The clock falls to a fifth of the chip's own at most.
inline constexpr double longest_period = 5;

/// The shortest cycle, over the chip's own, at which `power_at` stays within the TDP; `longest_period` if
/// none does.
double shortest_period(const hardware::Machine& machine, const std::function<Watts(double period)>& power_at);

/// Throws `Infeasible` if work that draws this at the slowest clock is still over the TDP.
void check_slowest_power(const hardware::Machine& machine, Watts power);

/// The highest clock at which work that repeats without a pause keeps the chip's mean power within its
/// rating.
///
/// `time` is the work's at the chip's own clock, and `time_at` executes it at another; that is called only
/// for work that is over the cap. DRAM and launches keep their speed, so the time is taken as a + b / clock
/// between the latest two runs. Throws `Infeasible` if even the slowest clock is over the cap.
Hertz sustained_clock(const hardware::Machine& machine, const Activity& activity, Seconds time,
                      const std::function<Seconds(Hertz)>& time_at);

}  // namespace tcosim::engine
