#pragma once

#include <map>

#include "tcosim/engine/detailed/simulation.hpp"
#include "tcosim/engine/power/sustained.hpp"
#include "tcosim/system/deployment/deployment.hpp"

// Work that the fast engine has planned, scheduled and clocked, run again on the detailed one.

namespace tcosim::system {

double simulation_steps(const engine::Plan& plan, const hardware::Machine& machine, engine::Engine& engine);

/// Puts the detailed engine's times and traffic in the place of the run's, at the run's clock.
std::vector<engine::Simulation> rerun(const engine::Plan& plan, const hardware::Machine& machine,
                                      engine::Sustained& run, const engine::SimulationOptions& options = {},
                                      const engine::SimulationProgress& progress = {});

/// One call of an operator on the detailed engine.
struct Rerun {
  /// Its time, over the fast engine's.
  double ratio = 1;
  double compute_cycles = 0;
  Bytes dram;
};
using Reruns = std::map<const engine::Plan*, Rerun>;

/// Reruns every operator that the pools list, and scales each pool's outcome as their sum changes.
Reruns rerun_operators(Deployment& deployment, const engine::SimulationProgress& progress);

/// What rerunning the kernels that take most of a pool's time shows.
struct Confirmation {
  /// The whole time with theirs from the detailed engine, over the fast engine's.
  double ratio = 1;
  /// Their share of the fast engine's.
  double share = 0;
};

Confirmation confirm(const Pool& pool);

}  // namespace tcosim::system
