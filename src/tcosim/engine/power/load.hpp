#pragma once

#include <array>

#include "tcosim/engine/power/energy.hpp"
#include "tcosim/hardware/chip/machine.hpp"

namespace tcosim::engine {

/// Work on one chip, before the power cap has set its clock. Loads add, scale and interpolate, so the cap can
/// be applied to a whole step whose kernels were executed once.
struct Load {
  /// Lengths of a cycle, over the chip's own, at which kernels are executed. Time is linear between them.
  static constexpr std::array periods{1.0, 1.25, 2.0};

  std::array<Seconds, periods.size()> times{};
  DynamicEnergy energy;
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

}  // namespace tcosim::engine
