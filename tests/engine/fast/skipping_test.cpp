// Random kernels, sizes, schedules and chips, against executing every step.

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

class RandomCases {
 public:
  hardware::Machine chip() {
    const auto& names = sample_chips;
    return machine(names[between(0, std::ssize(names) - 1)],
                   fmt::format("cores={},dram.bandwidth={} GB/s,dram.latency={} ns", between(1, 12),
                               between(50, 2000), between(100, 900)));
  }

  /// The case's sizes, each long one scaled, and a value for every knob.
  kernel::SymbolValues symbols(const kernel::Signature& signature, const Case& each) {
    kernel::SymbolValues values = signature.bind(settings(each.sizes));
    const std::int64_t scale = between(30, 300);
    for (std::size_t id = 0; id < values.size(); ++id) {
      const kernel::Symbol& symbol = signature.symbols[id];
      if (symbol.kind == kernel::SymbolKind::Size && values[id] > 128) values[id] = values[id] * scale / 100;
      if (symbol.kind != kernel::SymbolKind::Knob) continue;
      if (symbol.knob == kernel::KnobKind::Tile) values[id] = symbol.step << between(0, 3);
      if (symbol.knob == kernel::KnobKind::Split) values[id] = between(1, 3);
      if (symbol.knob == kernel::KnobKind::Listed)
        values[id] = symbol.choices[between(0, std::ssize(symbol.choices) - 1)];
    }
    return values;
  }

 private:
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random_() % (high - low + 1));
  }

  std::mt19937 random_{2};
};

TEST(Skipping, AgreesWithFullExecutionWhichNeverBeatsTheLowerBound) {
  RandomCases random;
  engine::Engine engine;
  int exact = 0;
  int approximate = 0;
  int far_off = 0;
  double error_sum = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const hardware::Machine target = random.chip();
    for (const Case& each : library_cases) {
      const engine::Executable executable(
          kernel::lower(engine::catalogue_kernel(each.kernel), target.chip, {}).or_throw());
      const kernel::Signature& signature = executable.program().signature;
      for (int repeat = 0; repeat < 5; ++repeat) {
        const kernel::SymbolValues symbols = random.symbols(signature, each);
        if (engine.bind(executable, target, target.chip.compute.clock, symbols)) continue;
        SCOPED_TRACE(fmt::format("{} on {} with {}", each.kernel, target.chip.name,
                                 engine::print_schedule(signature, symbols)));
        const engine::Estimate skipped = engine.execute();
        const double full = engine.execute({.skips_periods = false}).cycles;
        double bound = 0;
        for (std::size_t launch = 0; launch < engine.launches().size(); ++launch)
          bound +=
              engine.lower_bound(launch).at(engine::ChipTiming::of(target.chip, target.chip.compute.clock));
        EXPECT_LE(bound, full * (1 + 1e-12));
        EXPECT_NEAR(skipped.cycles, full, full * (skipped.approximate ? 0.5 : 1e-12));
        far_off += std::abs(skipped.cycles / full - 1) > 0.05 ? 1 : 0;
        ++(skipped.approximate ? approximate : exact);
        error_sum += std::abs(skipped.cycles / full - 1);
      }
    }
  }
  EXPECT_GT(exact, 1000);
  EXPECT_GT(approximate, 100);
  EXPECT_LT(far_off * 50, approximate);
  EXPECT_LT(error_sum / approximate, 0.005);
}

}  // namespace
}  // namespace tcosim::test
