#include "tcosim/app/cli/engine_flags.hpp"

#include <random>

#include "tcosim/app/cli/progress_bar.hpp"
#include "tcosim/app/files/checksummed_format.hpp"

namespace tcosim::app {
namespace {

constexpr std::int64_t shuffle_limit = 1000;

std::int64_t shuffles_of(const Options& options) {
  return options.shuffles.empty() ? 0
                                  : parse_count(flag_setting("shuffles", options.shuffles), 1, shuffle_limit);
}

}  // namespace

bool wants_detail(const Options& options) {
  if (!options.seed.empty() && options.shuffles.empty())
    throw InputError({"--seed"}, "only shuffles have a seed", "add --shuffles N");
  const char* needs_it = !options.trace.empty()     ? "--trace"
                         : shuffles_of(options) > 0 ? "--shuffles"
                                                    : nullptr;
  const bool is_detailed = options.engine.empty()
                               ? needs_it != nullptr
                               : parse_enum<study::EngineKind>(flag_setting("engine", options.engine)) ==
                                     study::EngineKind::Detailed;
  if (needs_it != nullptr && !is_detailed)
    throw InputError({needs_it}, "only the detailed engine can do this", "leave --engine out");
  if (needs_it != nullptr && !options.emit.empty())
    throw InputError({needs_it}, "with --emit, nothing runs", "leave one of them out");
  return is_detailed;
}

engine::SimulationProgress simulation_progress(const Console& console) {
  if (!console.err_is_terminal) return {};
  return [bar = std::make_shared<ProgressBar>(console.err, "simulated")](double done) {
    bar->show(static_cast<std::size_t>(100 * done), 100);
  };
}

SimulatedPlan simulate_plan(const Options& options, const Console& console,
                            const engine::KernelSequence& plan, const hardware::Machine& machine,
                            engine::Sustained& run) {
  const std::int64_t shuffles = shuffles_of(options);
  const OverwriteGuard guard(options.force, console);
  const auto format = ChecksummedFormat::json(std::string(trace_mark));
  const OutputFile trace{options.trace, "--trace", format};
  if (!options.trace.empty()) guard.check(trace);
  std::mt19937_64 seeds(
      options.seed.empty() ? 1 : parse_count(flag_setting("seed", options.seed), 0, kernel::size_limit));
  engine::Engine engine;
  engine::check_simulation_steps(system::simulation_steps(plan, machine, engine) *
                                 static_cast<double>(shuffles + 1));
  const engine::SimulationProgress show = simulation_progress(console);
  std::int64_t runs = 0;
  const auto progress = [&](double done) {
    if (show) show((static_cast<double>(runs) + done) / static_cast<double>(shuffles + 1));
  };
  SimulatedPlan simulated{.fast_time = run.time};
  simulated.simulations = system::rerun(plan, machine, run, {.traces = !options.trace.empty()}, progress);
  simulated.time = run.time;
  if (shuffles > 0) simulated.shuffled.push_back(run.time);
  while (++runs <= shuffles) {
    engine::Sustained shuffled = run;
    system::rerun(plan, machine, shuffled, {.seed = seeds() | 1}, progress);
    simulated.shuffled.push_back(shuffled.time);
  }
  if (!options.trace.empty())
    guard.write(trace, format.with_checksum(
                           chrome_trace(plan.back().executable->program(), simulated.simulations.back())));
  return simulated;
}

}  // namespace tcosim::app
