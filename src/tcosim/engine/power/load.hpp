#pragma once

#include <array>

#include "tcosim/engine/fast/estimate.hpp"
#include "tcosim/hardware/chip/machine.hpp"

namespace tcosim::engine {

/// Work on one chip, before the power cap has set its clock. Loads add, scale and interpolate, so the cap can
/// be applied to a whole step whose kernels were executed once.
struct Load {
  /// Lengths of a cycle, over the chip's own, at which kernels are executed. Time is linear between them.
  static constexpr std::array periods{1.0, 1.25, 2.0};

  std::array<Seconds, periods.size()> times{};
  /// At the chip's own voltage, and what does not depend on that.
  Joules switching;
  Joules fixed;
  double launches = 0;
  /// What its hottest kernel would draw at the chip's own clock.
  Watts peak;
  /// Its time at the chip's own clock, by what bounds it.
  EnumArray<Bottleneck, Seconds> bottlenecks;

  /// Time that no clock changes.
  static Load waiting(Seconds time, Bottleneck bottleneck);

  void add(const Load& other, double count = 1);
  /// Waiting for `factor` times as long as this takes, while another chip does it.
  Load as_wait(double factor) const;
  Seconds time_at(double period) const;
};

/// How a load runs when it repeats without a pause: at the highest clock that keeps it within the rating,
/// and then as much more slowly as the software falls short.
struct OperatingPoint {
  double period = 1;
  Seconds time;
  Joules energy;
};

/// At the chip's own clock, whatever the load's times at the others.
bool is_within_cap(const Load& load, const hardware::Machine& machine);

/// Throws `Infeasible` if even the slowest clock is over the cap.
OperatingPoint operating_point_of(const Load& load, const hardware::Machine& machine);

}  // namespace tcosim::engine
