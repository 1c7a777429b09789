#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/system/deployment/rerun.hpp"

namespace tcosim::app {

/// The result of running a plan on the detailed engine.
struct SimulatedPlan {
  /// One for each kernel of the plan.
  std::vector<engine::Simulation> simulations;
  Seconds fast_time;
  Seconds time;
  /// The times with blocks in order and then in each shuffled order; empty without `--shuffles`.
  std::vector<Seconds> shuffled;
};

/// Adds to a kernel's report where the cycles went, and what each instruction cost.
void add_simulation(const engine::KernelSequence& plan, const SimulatedPlan& simulated, Report& report);

inline constexpr std::string_view trace_mark = R"({"otherData":{"tcosim":"trace")";

/// The timeline in Chrome's trace format.
std::string chrome_trace(const kernel::Program& program, const engine::Simulation& simulation);

}  // namespace tcosim::app
