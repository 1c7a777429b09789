#pragma once

#include <map>

#include "tcosim/engine/detailed/simulation.hpp"
#include "tcosim/engine/power/sustained.hpp"
#include "tcosim/system/deployment/deployment.hpp"

// Reruns on the detailed engine the kernels that the fast engine has scheduled and clocked.

namespace tcosim::system {

double simulation_steps(const engine::KernelSequence& plan, const hardware::Machine& machine,
                        engine::Engine& engine);

/// Replaces the times and traffic in `run` with the detailed engine's, at the run's clock.
std::vector<engine::Simulation> rerun(const engine::KernelSequence& plan, const hardware::Machine& machine,
                                      engine::Sustained& run, const engine::SimulationOptions& options = {},
                                      const engine::SimulationProgress& progress = {});

/// One call of an operator on the detailed engine.
struct Rerun {
  /// Its time, over the fast engine's.
  double ratio = 1;
  double compute_cycles = 0;
  Bytes dram;
};
using Reruns = std::map<const engine::KernelSequence*, Rerun>;

/// Reruns every operator of every pool, and scales each pool's outcome by the change in their total time.
Reruns rerun_operators(Deployment& deployment, const engine::SimulationProgress& progress);

/// The result of rerunning the kernels that take most of a pool's time.
struct Confirmation {
  /// The total time with those kernels' detailed times, over the fast engine's total.
  double ratio = 1;
  /// Those kernels' share of the fast engine's total.
  double share = 0;
};

Confirmation confirm(const Pool& pool);

}  // namespace tcosim::system
