#include <random>

#include "helpers/support.hpp"
#include "tcosim/engine/tuner/search.hpp"

namespace tcosim::test {
namespace {

/// An engine that has run other schedules, kernels and chips must agree with one that has run nothing.
TEST(Memos, ChangeNoEstimate) {
  std::mt19937 random(5);
  engine::Engine used;
  used.enlarge_memos();
  for (const hardware::Machine& target :
       {machine("tpu-v5e"), machine("tpu-v5e", "core.matrix.count=2"),
        machine("tpu-v5e", "dram.bandwidth=400 GB/s"), machine("h100-sxm5")})
    for (const Case& each : library_cases) {
      const engine::Executable executable(
          kernel::lower(engine::catalogue_kernel(each.kernel), target.chip, {}).or_throw());
      const kernel::SymbolValues given = executable.program().signature.bind(settings(each.sizes));
      const std::vector<engine::LegalSchedule> legal =
          engine::legal_schedules(executable, target, given, used);
      ASSERT_FALSE(legal.empty()) << each.kernel;
      const Hertz clock = target.chip.compute.clock;
      for (int trial = 0; trial < 6; ++trial) {
        const kernel::SymbolValues& symbols = legal[trial < 2 ? 0 : random() % legal.size()].symbols;
        ASSERT_FALSE(used.bind(executable, target, clock, symbols));
        for (const Hertz lowered : {clock, clock * 0.7}) {
          engine::Engine fresh;
          ASSERT_FALSE(fresh.bind(executable, target, lowered, symbols));
          used.set_clock(lowered);
          EXPECT_EQ(used.execute().cycles, fresh.execute().cycles)
              << each.kernel << " on " << target.chip.name;
        }
      }
    }
}

}  // namespace
}  // namespace tcosim::test
