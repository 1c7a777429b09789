#include "tcosim/engine/fast/cheap_bound.hpp"

#include "helpers/support.hpp"
#include "tcosim/engine/tuner/search.hpp"

namespace tcosim::test {
namespace {

/// One core, several cores with a common memory, and a mesh.
constexpr std::array systolic_chips{"tpu-v5e", "tpu-v4i", "tpu-v4", "wormhole-n150"};

/// Calls `check` for each kernel of the library whose schedules get cheap bounds on each chip.
template <class Check>
void for_each_call(Check check) {
  for (const char* name : systolic_chips) {
    const hardware::Machine target = machine(name);
    int calls = 0;
    for (const Case& each : library_cases) {
      SCOPED_TRACE(fmt::format("{} on {}", each.kernel, name));
      Feasible<kernel::Program> program =
          kernel::lower(engine::catalogue_kernel(each.kernel), target.chip, {});
      if (!program) continue;
      const engine::Executable executable(std::move(*program));
      const kernel::SymbolValues given = executable.program().signature.bind(settings(each.sizes));
      engine::Engine engine;
      if (const auto unbound = engine::list_unbound(executable, target, given, engine)) {
        check(executable, target, given, *unbound);
        ++calls;
      }
    }
    EXPECT_GE(calls, 10) << name;
  }
}

TEST(CheapBounds, NeverExceedTheTimeOfExecutingEveryStep) {
  int checked = 0;
  int close = 0;
  for_each_call([&](const engine::Executable& executable, const hardware::Machine& target,
                    kernel::SymbolValues symbols, const engine::CandidateSet& unbound) {
    const Hertz clock = target.chip.compute.clock;
    const std::vector<double> bounds = unbound.bounds_at(engine::ChipTiming::of(target.chip, clock));
    engine::Engine engine;
    for (std::size_t candidate = 0; candidate < bounds.size(); candidate += 1 + bounds.size() / 23) {
      unbound.take(candidate, symbols);
      if (unbound.depth_knob != kernel::no_symbol) symbols[unbound.depth_knob] = 3;
      if (engine.bind(executable, target, clock, symbols)) continue;
      const double cycles = engine.execute({.skips_periods = false}).cycles;
      EXPECT_LE(bounds[candidate], cycles * (1 + 1e-6))
          << engine::print_schedule(executable.program().signature, symbols);
      ++checked;
      close += bounds[candidate] > cycles / 2 ? 1 : 0;
    }
  });
  // A bound of zero would pass too, and prune nothing.
  EXPECT_GT(close, checked / 3);
  EXPECT_GT(checked, 300);
}

TEST(CheapBounds, FindAScheduleAsFastAsBindingEveryCandidateDoes) {
  for_each_call([](const engine::Executable& executable, const hardware::Machine& target,
                   const kernel::SymbolValues& given, const engine::CandidateSet&) {
    engine::Engine engine;
    const engine::Found bound_first = engine::try_mapping(executable, target, given, engine);
    if (bound_first.misfit) return;
    const double cycles = engine::find_mapping(executable, target, given, engine).or_throw().estimate.cycles;
    EXPECT_LE(cycles, bound_first.mapping.estimate.cycles * (1 + 1e-9));
  });
}

TEST(CheapBounds, DoNotDependOnTheSchedulesCostedBefore) {
  for_each_call([](const engine::Executable& executable, const hardware::Machine& target,
                   kernel::SymbolValues symbols, const engine::CandidateSet& unbound) {
    const auto pacing = engine::ChipTiming::of(target.chip, target.chip.compute.clock);
    const std::vector<double> bounds = unbound.bounds_at(pacing);
    kernel::SymbolSet free = 0;
    for (const kernel::SymbolId knob : unbound.free_knobs) free |= kernel::set_of(knob);
    engine::Engine engine;
    for (std::size_t candidate = 0; candidate < bounds.size(); candidate += 1 + bounds.size() / 23) {
      unbound.take(candidate, symbols);
      if (unbound.depth_knob != kernel::no_symbol) symbols[unbound.depth_knob] = 1;
      engine::CheapBounds fresh(executable, target.chip, free, engine.tallies());
      EXPECT_EQ(engine::CheapBound(fresh.of(symbols).bound).at(pacing), bounds[candidate]);
    }
  });
}

}  // namespace
}  // namespace tcosim::test
