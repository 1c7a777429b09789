#include "tcosim/engine/power/sustained.hpp"

#include "tcosim/engine/power/cap.hpp"
#include "tcosim/engine/power/energy.hpp"

namespace tcosim::engine {
namespace {

Estimate at_lower_clock(const ScheduledKernel& mapped, const hardware::Machine& machine, Hertz clock,
                        Engine& engine) {
  // What fits at the nominal clock fits at any slower one.
  if (!engine.is_bound_to(*mapped.executable, machine, mapped.mapping.symbols))
    return *execute(mapped, machine, clock, engine);
  engine.set_clock(clock);
  return engine.execute();
}

}  // namespace

Feasible<Estimate> execute(const ScheduledKernel& mapped, const hardware::Machine& machine, Hertz clock,
                           Engine& engine) {
  const kernel::CodeQuality* code = mapped.routine != nullptr ? &mapped.routine->code : nullptr;
  if (const Misfit misfit = engine.bind(*mapped.executable, machine, clock, mapped.mapping.symbols, code))
    return Infeasible{Obstacle::Kernel, describe(misfit, mapped.executable->program().signature)};
  return engine.execute();
}

Feasible<Sustained> run_sustained(std::span<const Repeated> kernels, const hardware::Machine& machine,
                                  Engine& engine, Seconds onset) {
  const Hertz top = machine.chip.compute.clock;
  Sustained run;
  const auto time_at = [&](Hertz clock) {
    if (clock == run.clock) return run.time;
    run = {clock};
    for (const auto& [mapped, times] : kernels) {
      const Estimate& estimate = run.estimates.emplace_back(
          clock == top ? mapped->mapping.estimate : at_lower_clock(*mapped, machine, clock, engine));
      run.time += estimate.time * times;
      run.activity.add(estimate.activity, times);
    }
    return run.time;
  };
  const Seconds unhindered = time_at(top);
  const Feasible<Hertz> capped = sustained_clock(machine, Activity(run.activity), unhindered, time_at);
  if (!capped) return capped.why();
  time_at(top - (top - *capped) * (unhindered / (unhindered + onset)));
  run.energy = energy_of(machine, run.activity, run.time, run.clock);
  return run;
}

Feasible<Sustained> run_sustained(const KernelSequence& plan, const hardware::Machine& machine,
                                  Engine& engine, Seconds onset) {
  std::vector<Repeated> kernels;
  kernels.reserve(plan.size());
  for (const ScheduledKernel& mapped : plan) kernels.push_back({&mapped});
  return run_sustained(kernels, machine, engine, onset);
}

}  // namespace tcosim::engine
