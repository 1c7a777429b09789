#pragma once

#include <span>
#include <vector>

#include "tcosim/engine/tuner/backend.hpp"

namespace tcosim {

struct Repeated {
  const Mapped* mapped;
  double times = 1;
};

/// Kernels that run one after another, again and again, at the clock that the power cap allows.
struct Sustained {
  Hertz clock;
  Seconds time;
  Activity activity;
  Joules energy;
  /// For one call of each.
  std::vector<Estimate> estimates;
};

Estimate execute(const Mapped& mapped, const Machine& machine, Hertz clock, Engine& engine);

/// The kernels' estimates must be those at the chip's own clock. A measurement may end before the chip has
/// slowed down: work that lasts `onset` sees half of the fall.
Sustained run_sustained(std::span<const Repeated> kernels, const Machine& machine, Engine& engine,
                        Seconds onset = {});
Sustained run_sustained(const Plan& plan, const Machine& machine, Engine& engine, Seconds onset = {});

}  // namespace tcosim
