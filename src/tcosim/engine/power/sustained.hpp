#pragma once

#include <span>
#include <vector>

#include "tcosim/engine/tuner/backend.hpp"

namespace tcosim::engine {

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

/// Runs a schedule again, with its routine's present quality of code.
Feasible<Estimate> execute(const Mapped& mapped, const hardware::Machine& machine, Hertz clock,
                           Engine& engine);

/// The kernels' estimates must be those at the chip's own clock. A measurement may end before the chip has
/// slowed down: work that lasts `onset` sees half of the fall.
Feasible<Sustained> run_sustained(std::span<const Repeated> kernels, const hardware::Machine& machine,
                                  Engine& engine, Seconds onset = {});
Feasible<Sustained> run_sustained(const Plan& plan, const hardware::Machine& machine, Engine& engine,
                                  Seconds onset = {});

}  // namespace tcosim::engine
