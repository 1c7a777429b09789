#pragma once

#include <algorithm>
#include <array>

#include "tcosim/engine/power/energy.hpp"
#include "tcosim/hardware/chip/machine.hpp"

namespace tcosim::engine {

/// Work on one chip, before the power cap has set its clock. Loads add, scale and interpolate, so the cap can
/// be applied to a whole step whose kernels were executed once.
struct Load {
  /// The clock periods, over the nominal one, at which kernels are executed. Time is linear between them.
  static constexpr std::array periods{1.0, 1.25, 2.0};

  std::array<Seconds, periods.size()> times{};
  DynamicEnergy energy;
  double launches = 0;
  /// The time that remains however fast its kernels get, since copies or the host work beside them.
  Seconds least;
  /// The power of its hottest kernel at the nominal clock.
  Watts peak;
  /// Its time at the nominal clock, by bottleneck.
  EnumArray<Bottleneck, Seconds> bottlenecks;

  /// A wait whose length does not depend on the clock.
  static Load waiting(Seconds time, Bottleneck bottleneck);

  void add(const Load& other, double count = 1) {
    add_time(other, count);
    energy.switching += other.energy.switching * count;
    energy.fixed += other.energy.fixed * count;
    launches += other.launches * count;
    least += other.least * count;
    if (count > 0) peak = std::max(peak, other.peak);
  }
  void add_time(const Load& other, double count) {
    for (std::size_t i = 0; i < times.size(); ++i) times[i] += other.times[i] * count;
    for (std::size_t i = 0; i < bottlenecks.values.size(); ++i)
      bottlenecks.values[i] += other.bottlenecks.values[i] * count;
  }
  /// A wait of `factor` times this load's time, with no energy, as while another chip does the work.
  Load as_wait(double factor) const {
    Load wait;
    wait.add_time(*this, factor);
    return wait;
  }
  Seconds time_at(double period) const;
};

}  // namespace tcosim::engine
