#pragma once

#include <functional>

#include "tcosim/arch/machine.hpp"
#include "tcosim/sim/estimate.hpp"

namespace tcosim {

/// The shortest cycle, over the chip's own, for which `is_within_cap` holds; 5 at most.
template <class Test>
double shortest_period(Test is_within_cap) {
  if (is_within_cap(1.0)) return 1;
  double too_short = 1;
  double enough = 5;
  while (enough - too_short > 1e-5) {
    const double period = (too_short + enough) / 2;
    (is_within_cap(period) ? enough : too_short) = period;
  }
  return enough;
}

/// The highest clock at which work that repeats without a pause keeps the chip's mean power within its
/// rating.
///
/// `time` is the work's at the chip's own clock, and `time_at` executes it at another; that is called only
/// for work that is over the cap. DRAM and launches keep their speed, so the time is taken as a + b / clock
/// between the latest two runs. The clock falls to a fifth at most.
Hertz sustained_clock(const Machine& machine, const Activity& activity, Seconds time,
                      const std::function<Seconds(Hertz)>& time_at);

}  // namespace tcosim
