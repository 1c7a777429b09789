#pragma once

#include "tcosim/app/cli/commands.hpp"
#include "tcosim/app/text/simulation_report.hpp"

namespace tcosim::app {

/// Whether the flags ask for the detailed engine. Throws if they disagree.
bool wants_detail(const Options& options);

/// Reruns a kernel as the flags say, in the place of `run`, and writes its trace.
SimulatedPlan simulate_plan(const Options& options, const Console& console, const engine::Plan& plan,
                            const hardware::Machine& machine, engine::Sustained& run);

/// Shows progress on a terminal for as long as it lives.
engine::SimulationProgress simulation_progress(const Console& console);

}  // namespace tcosim::app
