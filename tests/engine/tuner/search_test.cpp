#include "helpers/support.hpp"
#include "tcosim/engine/tuner/candidates.hpp"

namespace tcosim::test {
namespace {

TEST(Candidates, DoubleTheStepAndCutEvenly) {
  const kernel::Symbol knob{.step = 16, .most = 256};
  EXPECT_THAT(engine::tile_candidates(knob, 300, false), ElementsAre(16, 32, 64, 80, 112, 128, 160, 256));
  EXPECT_THAT(engine::tile_candidates(knob, 3, false), ElementsAre(8));
  EXPECT_THAT(engine::tile_candidates(knob, 300, true), ElementsAre(1, 2, 4, 8, 16));
  std::vector<std::int64_t> splits;
  for (std::int64_t parts = 1; parts != 0; parts = engine::next_split(parts, 10)) splits.push_back(parts);
  EXPECT_THAT(splits, ElementsAre(1, 2, 3, 4, 5, 10));
}

TEST(Search, PruningNeverChangesTheAnswer) {
  int pruned = 0;
  int all = 0;
  for (const char* name : sample_chips) {
    const hardware::Machine target = machine(name);
    for (const Case& each : library_cases) {
      const engine::Executable executable(
          kernel::lower(engine::catalogue_kernel(each.kernel), target.chip, {}).or_throw());
      const kernel::SymbolValues given = executable.program().signature.bind(settings(each.sizes));
      engine::Engine engine;
      for (const double gain : {0.0, 0.01}) {
        const engine::Mapping quick =
            engine::find_mapping(executable, target, given, engine, {.least_gain = gain}).or_throw();
        const engine::Mapping thorough =
            engine::find_mapping(executable, target, given, engine, {.prunes = false, .least_gain = gain})
                .or_throw();
        EXPECT_EQ(quick.symbols, thorough.symbols) << each.kernel << " on " << name;
        EXPECT_EQ(quick.estimate.cycles, thorough.estimate.cycles);
        pruned += quick.executed;
        all += thorough.executed;
      }
    }
  }
  EXPECT_LT(pruned, all * 3 / 4);
}

TEST(Search, KeepsPinnedKnobsAndSplitsOnlyWhenCoresIdle) {
  const hardware::Machine h100 = machine("h100-sxm5");
  const kernel::Kernel& gemm = engine::catalogue_kernel("gemm");
  const auto knob = [&](const engine::Mapping& mapping, const char* name) {
    return mapping.symbols[gemm.signature.find_symbol(name)];
  };
  const engine::Mapping deep = map_kernel(gemm, h100, "m=64,n=64,k=65536");
  EXPECT_GT(knob(deep, "split_k"), 8);
  EXPECT_GT(map_kernel(gemm, h100, "m=64,n=64,k=65536", "split_k=1").estimate.cycles,
            2 * deep.estimate.cycles);
  const engine::Mapping pinned = map_kernel(gemm, h100, "m=8192,n=8192,k=512", "tile_m=48");
  EXPECT_EQ(knob(pinned, "tile_m"), 48);
  EXPECT_EQ(knob(pinned, "split_k"), 1);
  EXPECT_EQ(map_kernel(gemm, h100, "m=64,n=64,k=64",
                       "tile_m=64,tile_n=64,tile_k=64,split_k=1,group_m=1,stages=2,warps=4")
                .executed,
            1);
}

TEST(Search, AKnobThatAlsoCountsColumnsStillTakesSmallValues) {
  const kernel::Kernel& gather = engine::catalogue_kernel("gather");
  const engine::Mapping mapping =
      map_kernel(gather, machine("h100-sxm5"), "m=256,n=1024,entries=9999", "tile_n=1024");
  EXPECT_LE(mapping.symbols[gather.signature.find_symbol("tile_m")], 2);
}

TEST(Search, SpreadsOverMoreMatrixUnitsThanSchedulers) {
  const auto cycles = [](const char* units) {
    return map_kernel(engine::catalogue_kernel("gemm"),
                      machine("a100-sxm4-80gb", std::string("cores=16,") + units), "m=4096,n=4096,k=4096")
        .estimate.cycles;
  };
  EXPECT_LT(cycles("core.matrix.count=16,core.matrix.rows=4"), 1.3 * cycles("core.matrix.count=4"));
}

TEST(Search, MatrixUnitsWithNoWarpSlowNothing) {
  // This tile waits for shared memory, however many units there are.
  const auto cycles = [](const char* units) {
    return map_kernel(engine::catalogue_kernel("gemm"), machine("mi300x", units), "m=1,n=2048,k=2058",
                      "tile_m=8,tile_n=64,tile_k=64,split_k=1,warps=4")
        .estimate.cycles;
  };
  EXPECT_NEAR(cycles("core.matrix.count=8") / cycles("core.matrix.count=4"), 1, 1e-3);
}

TEST(Search, FindsAScheduleForATinyScratchpad) {
  for (const Case& each : library_cases) {
    // These hold all of a query's heads, or a chunk's triangle, at once.
    if (std::ranges::count(split("attention_index delta_rule", ' '), each.kernel) > 0) continue;
    EXPECT_GT(map_kernel(engine::catalogue_kernel(each.kernel),
                         machine("a100-sxm4-80gb", "core.scratchpad.size=1 KiB"), each.sizes)
                  .estimate.cycles,
              0);
    EXPECT_GT(map_kernel(engine::catalogue_kernel(each.kernel),
                         machine("tpu-v5e", "core.scratchpad.size=64 KiB"), each.sizes)
                  .estimate.cycles,
              0);
  }
}

TEST(Search, NamesTheBufferThatIsTooSmall) {
  const auto failure = [](const hardware::Machine& target, const char* schedule) {
    return failure_of<InfeasibleError>(
        [&] { map_kernel(engine::catalogue_kernel("gemm"), target, "m=4096,n=4096,k=4096", schedule); });
  };
  // Five stages of 128 x 64 + 64 x 256 elements.
  EXPECT_THAT(failure(machine("h100-sxm5"), "tile_m=128,tile_n=256,tile_k=64,stages=5,warps=8"),
              AllOf(HasSubstr("245,760 bytes (240 KiB) of scratchpad"), HasSubstr("232,448 bytes"),
                    HasSubstr("'b_tile'")));
  EXPECT_THAT(failure(machine("h100-sxm5"), "tile_m=256,tile_n=256"),
              AllOf(HasSubstr("of registers"), HasSubstr("'sum'")));
  // One register of 8 x 128 for each of three bf16 tiles, and one for the fp32 sum.
  EXPECT_THAT(failure(machine("tpu-v5e", "core.scratchpad.size=4 KiB"), ""),
              AllOf(HasSubstr("10,240 bytes"), HasSubstr("4,096 bytes")));
}

TEST(Search, ObeysAKernelsRequirementsOnItsKnobs) {
  const kernel::Kernel kernel =
      kernel_from(replaced(fused_mlp, "input x", "require tile_h == 2 * tile_m\ninput x"));
  const kernel::SymbolValues symbols =
      map_kernel(kernel, machine("h100-sxm5"), "m=4096,width=64,hidden=1024").symbols;
  EXPECT_EQ(symbols[kernel.signature.find_symbol("tile_h")],
            2 * symbols[kernel.signature.find_symbol("tile_m")]);
  EXPECT_THAT(failure_of([&] {
                map_kernel(kernel, machine("h100-sxm5"), "m=64,width=64,hidden=64", "tile_m=64,tile_h=64");
              }),
              HasSubstr("test.tile:5:1:"));
}

}  // namespace
}  // namespace tcosim::test
