#include "tcosim/engine/power/sustained.hpp"

#include "tcosim/engine/power/cap.hpp"
#include "tcosim/engine/power/energy.hpp"

namespace tcosim::engine {

Estimate execute(const Mapped& mapped, const hardware::Machine& machine, Hertz clock, Engine& engine) {
  if (const Misfit misfit = engine.bind(*mapped.executable, machine, clock, mapped.mapping.symbols))
    throw Infeasible(Obstacle::Kernel, describe(misfit, mapped.executable->program().signature));
  return engine.execute();
}

Sustained run_sustained(std::span<const Repeated> kernels, const hardware::Machine& machine, Engine& engine,
                        Seconds onset) {
  const Hertz top = machine.chip.clock;
  Sustained run;
  const auto time_at = [&](Hertz clock) {
    if (clock == run.clock) return run.time;
    run = {clock};
    for (const auto& [mapped, times] : kernels) {
      const Estimate& estimate = run.estimates.emplace_back(
          clock == top ? mapped->mapping.estimate : execute(*mapped, machine, clock, engine));
      run.time += estimate.time * times;
      run.activity.add(estimate.activity, times);
    }
    return run.time;
  };
  const Seconds unhindered = time_at(top);
  const Hertz fall = top - sustained_clock(machine, Activity(run.activity), unhindered, time_at);
  time_at(top - fall * (unhindered / (unhindered + onset)));
  run.energy = energy_of(machine, run.activity, run.time, run.clock);
  return run;
}

Sustained run_sustained(const Plan& plan, const hardware::Machine& machine, Engine& engine, Seconds onset) {
  std::vector<Repeated> kernels;
  kernels.reserve(plan.size());
  for (const Mapped& mapped : plan) kernels.push_back({&mapped});
  return run_sustained(kernels, machine, engine, onset);
}

}  // namespace tcosim::engine
