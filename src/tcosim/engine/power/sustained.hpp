#pragma once

#include <span>
#include <vector>

#include "tcosim/engine/tuner/backend.hpp"

namespace tcosim::engine {

struct Repeated {
  const ScheduledKernel* mapped;
  double times = 1;
};

/// Kernels that run one after another, again and again, at the clock that the power cap allows.
struct Sustained {
  Hertz clock;
  Seconds time;
  Activity activity;
  Joules energy;
  /// The estimate of one call of each kernel.
  std::vector<Estimate> estimates;
};

/// Executes a schedule again at `clock`, with its routine's current code quality.
Feasible<Estimate> execute(const ScheduledKernel& mapped, const hardware::Machine& machine, Hertz clock,
                           Engine& engine);

/// Runs kernels under the power cap. Their estimates must be those at the nominal clock. A measurement may
/// end before the chip has throttled: work that lasts `onset` sees half of the fall in clock.
///
/// A kernel that `engine` is bound to is not bound again, so the machine and its routine's code quality must
/// not have changed since.
Feasible<Sustained> run_sustained(std::span<const Repeated> kernels, const hardware::Machine& machine,
                                  Engine& engine, Seconds onset = {});
Feasible<Sustained> run_sustained(const KernelSequence& plan, const hardware::Machine& machine,
                                  Engine& engine, Seconds onset = {});

}  // namespace tcosim::engine
