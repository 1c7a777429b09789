#include "tcosim/system/deployment/rerun.hpp"

#include <algorithm>

#include "tcosim/engine/power/energy.hpp"

namespace tcosim::system {
namespace {

/// `confirm` reruns the longest kernels, up to this share of the time or this many, and skips any that would
/// take too many steps.
constexpr double main_share = 0.8;
constexpr std::size_t most_main_kernels = 8;
constexpr double most_main_steps = engine::simulation_step_limit / 10;

/// Compares the two engines at the nominal clock.
Rerun rerun_plan(const engine::KernelSequence& plan, const hardware::Machine& machine) {
  Rerun result;
  double fast = 0;
  double detailed = 0;
  for (const auto& [executable, mapping, routine] : plan) {
    const engine::Estimate estimate =
        engine::simulate(*executable, mapping.symbols, machine, machine.chip.compute.clock).estimate;
    fast += mapping.estimate.cycles;
    detailed += estimate.cycles;
    result.dram += estimate.activity.dram;
  }
  result.ratio = detailed / fast;
  return result;
}

double compute_cycles(const engine::KernelSequence& plan, const hardware::Machine& machine) {
  double cycles = 0;
  for (const auto& [executable, mapping, routine] : plan) {
    const engine::Estimate ideal = engine::simulate(*executable, mapping.symbols, machine,
                                                    machine.chip.compute.clock, {.ideal_memory = true})
                                       .estimate;
    cycles += ideal.cycles - ideal.launch_cycles;
  }
  return cycles;
}

/// Scales all times and rates alike, so that queue lengths do not change.
void slow_down(Outcome& outcome, double ratio) {
  outcome.time = outcome.time * ratio;
  outcome.utilisation /= ratio;
  for (Latency* latency : {&outcome.ttft, &outcome.tpot, &outcome.latency})
    *latency = {latency->mean * ratio, latency->tail * ratio, latency->p99 * ratio};
  outcome.perf /= ratio;
  outcome.requests_per_second /= ratio;
}

}  // namespace

double simulation_steps(const engine::KernelSequence& plan, const hardware::Machine& machine,
                        engine::Engine& engine) {
  double steps = 0;
  for (const engine::ScheduledKernel& mapped : plan) {
    engine.bind(*mapped.executable, machine, machine.chip.compute.clock, mapped.mapping.symbols);
    steps += engine::simulation_steps(engine, machine.chip);
  }
  return steps;
}

std::vector<engine::Simulation> rerun(const engine::KernelSequence& plan, const hardware::Machine& machine,
                                      engine::Sustained& run, const engine::SimulationOptions& options,
                                      const engine::SimulationProgress& progress) {
  std::vector<engine::Simulation> simulations;
  run = {run.clock};
  for (const auto& [executable, mapping, routine] : plan) {
    const auto report = [&](double done) {
      if (progress)
        progress((static_cast<double>(simulations.size()) + done) / static_cast<double>(plan.size()));
    };
    const engine::Simulation& simulation = simulations.emplace_back(
        engine::simulate(*executable, mapping.symbols, machine, run.clock, options, report));
    run.estimates.push_back(simulation.estimate);
    run.time += simulation.estimate.time;
    run.activity.add(simulation.estimate.activity, 1);
  }
  run.energy = engine::energy_of(machine, run.activity, run.time, run.clock);
  return simulations;
}

Reruns rerun_operators(Deployment& deployment, const engine::SimulationProgress& progress) {
  engine::Engine engine;
  std::map<const engine::KernelSequence*, double> steps;
  double all_steps = 0;
  std::vector<std::vector<OperatorRun>> lists;
  for (const Pool& pool : deployment.pools)
    for (const OperatorRun& run : lists.emplace_back(pool.outcome.explain()))
      if (const engine::KernelSequence* plan = run.timed.plan; plan != nullptr && !steps.contains(plan))
        all_steps += steps[plan] = simulation_steps(*plan, pool.device->silicon.machine, engine);
  // Each runs a second time with no waiting for memory.
  engine::check_simulation_steps(2 * all_steps);

  Reruns reruns;
  double done = 0;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const hardware::Machine& machine = deployment.pools[i].device->silicon.machine;
    Seconds before;
    Seconds after;
    for (auto& [timed, calls, time] : lists[i]) {
      before += time;
      if (timed.plan != nullptr) {
        const auto [known, is_new] = reruns.try_emplace(timed.plan);
        if (is_new) {
          if (progress) progress(done / all_steps);
          known->second = rerun_plan(*timed.plan, machine);
          known->second.compute_cycles = compute_cycles(*timed.plan, machine);
          done += steps[timed.plan];
        }
        time = time * known->second.ratio;
        timed.activity.dram = known->second.dram;
      }
      after += time;
    }
    Outcome& outcome = deployment.pools[i].outcome;
    slow_down(outcome, after / before);
    outcome.explain = [runs = std::move(lists[i]), keeps_plans = outcome.explain] { return runs; };
  }
  return reruns;
}

Confirmation confirm(const Pool& pool) {
  const hardware::Machine& machine = pool.device->silicon.machine;
  std::vector<std::pair<const engine::KernelSequence*, Seconds>> kernels;
  Seconds whole;
  for (const auto& [timed, calls, time] : pool.outcome.explain()) {
    whole += time;
    if (timed.plan == nullptr) continue;
    auto known = std::ranges::find(kernels, timed.plan, [](const auto& kernel) { return kernel.first; });
    if (known == kernels.end()) known = kernels.emplace(known, timed.plan, Seconds{});
    known->second += time;
  }
  std::ranges::stable_sort(kernels, std::greater{}, [](const auto& kernel) { return kernel.second; });
  engine::Engine engine;
  Confirmation result;
  std::size_t count = 0;
  for (const auto& [plan, time] : kernels) {
    if (result.share >= main_share || count == most_main_kernels) break;
    if (simulation_steps(*plan, machine, engine) > most_main_steps) continue;
    try {
      result.ratio += (rerun_plan(*plan, machine).ratio - 1) * (time / whole);
    } catch (const InputError&) {
      continue;  // It is past another of the engine's limits, and so is left out of the share.
    }
    result.share += time / whole;
    ++count;
  }
  return result;
}

}  // namespace tcosim::system
