#pragma once

#include "tcosim/app/cli/commands.hpp"
#include "tcosim/app/text/simulation_report.hpp"

namespace tcosim::app {

/// Whether the flags ask for the detailed engine. Throws if they conflict.
bool wants_detail(const Options& options);

/// Reruns a kernel on the detailed engine as the flags say, overwrites `run`, and writes any trace.
SimulatedPlan simulate_plan(const Options& options, const Console& console,
                            const engine::KernelSequence& plan, const hardware::Machine& machine,
                            engine::Sustained& run);

/// Returns a callback that shows a progress bar on a terminal until it is destroyed.
engine::SimulationProgress simulation_progress(const Console& console);

}  // namespace tcosim::app
