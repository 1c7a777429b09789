#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

engine::Mapping gemm_on(const hardware::Machine& target, const std::string& sizes,
                        const std::string& schedule = "") {
  return map_kernel(engine::catalogue_kernel("gemm"), target, sizes, schedule);
}

std::string misfit(const hardware::Machine& target, const std::string& schedule) {
  return failure_of<InfeasibleError>([&] { gemm_on(target, "m=4096,n=4096,k=4096", schedule); });
}

TEST(TensorMemory, HoldsSumsThatTheRegistersCouldNot) {
  const std::string schedule = "tile_m=256,tile_n=256,tile_k=64,stages=2,warps=8,split_k=1";
  EXPECT_EQ(misfit(machine("b200"), schedule), "nothing was thrown");
  EXPECT_THAT(misfit(machine("b200", "core.tensor_memory.size=0 KiB"), schedule), HasSubstr("of registers"));
}

TEST(CorePairs, EachCoreMovesHalfOfTheCommonOperand) {
  const auto moved = [](const std::string& changes, const std::string& sizes) {
    return gemm_on(machine("b200", changes), sizes,
                   "tile_m=128,tile_n=256,tile_k=64,stages=2,warps=8,split_k=1")
               .estimate.activity.transferred.value /
           2;
  };
  // Two blocks each load 128 rows and 256 columns, or half of the columns, and store their tile.
  EXPECT_EQ(moved("core.matrix.instruction.cores=1", "m=256,n=256,k=1024"),
            2 * ((128 + 256) * 1024 + 128 * 256));
  EXPECT_EQ(moved("", "m=256,n=256,k=1024"), 2 * ((128 + 128) * 1024 + 128 * 256));
  EXPECT_EQ(moved("", "m=128,n=256,k=1024"), (128 + 256) * 1024 + 128 * 256);
}

TEST(LoadsThroughRegisters, SpareAStageOfTheScratchpad) {
  const std::string schedule = "tile_m=256,tile_n=256,tile_k=64,stages=2,warps=8,split_k=1";
  EXPECT_EQ(misfit(machine("mi300x"), schedule), "nothing was thrown");
  EXPECT_THAT(misfit(machine("mi300x", "core.dma.through_registers=false"), schedule),
              HasSubstr("131,072 bytes"));
}

TEST(DieCache, AWideTileWinsALargeGemm) {
  const auto time = [](const std::string& schedule) {
    return gemm_on(machine("mi300x"), "m=16384,n=16384,k=8192", schedule).estimate.time;
  };
  EXPECT_LT(time("tile_m=256,tile_n=256") * 1.05, time("tile_m=128,tile_n=128"));
}

TEST(DieCache, SparesTheSharedCacheOnlyWhatIsReadAgain) {
  const auto gain = [](const std::string& sizes, const std::string& schedule) {
    const auto time = [&](const std::string& size) {
      return gemm_on(machine("mi300x", "on_chip.bytes_per_cycle_per_core=4,die_cache.size=" + size), sizes,
                     schedule + ",tile_k=64,stages=2,warps=4,split_k=1")
          .estimate.time;
    };
    return time("0 MiB") / time("4 MiB");
  };
  EXPECT_GT(gain("m=8192,n=8192,k=4096", "tile_m=128,tile_n=128"), 3);
  EXPECT_THAT(gain("batch=608,m=64,n=64,k=8192", "tile_m=64,tile_n=64"), between(0.99, 1.01));
}

TEST(BlockScales, AreTrafficAndOnOlderUnitsWorkToo) {
  const auto run = [](const char* name, const char* kernel, const std::string& sizes) {
    return map_kernel(engine::catalogue_kernel(kernel), machine(name), "m=128,n=8192,k=8192" + sizes,
                      "tile_m=128,tile_n=128,tile_k=128,split_k=1", {ElementType::Fp8})
        .estimate.activity;
  };
  EXPECT_NEAR(run("b200", "gemm_scaled", "").dram.value - run("b200", "gemm", "").dram.value,
              (128 + 8192) * 8192 / 32.0, 1);
  EXPECT_EQ(run("b200", "gemm_scaled", "").lane_ops, run("b200", "gemm", "").lane_ops);
  // One multiply-add for each result, after each block of 128.
  EXPECT_THAT((run("h100-sxm5", "gemm_scaled", ",block=128,promotes=1").lane_ops -
               run("h100-sxm5", "gemm", "").lane_ops) /
                  (128 * 8192 * 64),
              between(1, 1.05));
}

TEST(GroupedGemm, ReadsEachActiveExpertOnceAndCountsOnlyRealRows) {
  const engine::Activity activity =
      map_kernel(engine::catalogue_kernel("gemm_grouped"), machine("h100-sxm5"),
                 "hot=2,hot_m=300,batch=30,m=5,n=4096,k=4096", "tile_m=64,tile_n=128,tile_k=64")
          .estimate.activity;
  constexpr double rows = 2 * 300 + 30 * 5;
  EXPECT_NEAR(activity.macs / (rows * 4096 * 4096), 1, 1e-6);
  EXPECT_NEAR(activity.dram.value / (2 * (32 * 4096.0 * 4096 + 2 * rows * 4096)), 1, 0.02);
}

TEST(BlockScales, Fp6RunsAtLeastAsFastAsFp8) {
  const auto time = [](ElementType type) {
    return map_kernel(engine::catalogue_kernel("gemm_scaled"), machine("mi355x"), "m=8192,n=8192,k=8192", "",
                      {type})
        .estimate.time;
  };
  EXPECT_LE(time(ElementType::Fp6), time(ElementType::Fp8));
}

}  // namespace
}  // namespace tcosim::test
