#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

constexpr double mebibyte = 0x1p20;

/// 8 x 8 tiles on 16 cores, one block each. Each matrix is 2 MiB.
double gemm_traffic(const std::string& cache, const std::string& group = "4") {
  const hardware::Machine target =
      toy_simt("cores=16,core.max_blocks=1,on_chip.usable=1,on_chip.size=" + cache);
  return map_kernel(engine::catalogue_kernel("gemm"), target, "m=1024,n=1024,k=1024",
                    "tile_m=128,tile_n=128,tile_k=64,split_k=1,group_m=" + group)
             .estimate.activity.dram.value /
         mebibyte;
}

TEST(Cache, TrafficFollowsCapacityAndTheOrderOfBlocks) {
  EXPECT_EQ(gemm_traffic("0 B"), 8 * 2 + 8 * 2 + 2);
  EXPECT_EQ(gemm_traffic("64 MiB"), 2 + 2 + 2);
  // Only blocks that run together share: a wave of 4 x 4 tiles, or of 2 x 8.
  EXPECT_EQ(gemm_traffic("1 MiB"), 2 * 2 + 2 * 2 + 2);
  EXPECT_EQ(gemm_traffic("1 MiB", "1"), 1 * 2 + 4 * 2 + 2);
  // A step touches 128 KiB of operands. The wave's 512 KiB of results come only at its end, and evict none.
  EXPECT_EQ(gemm_traffic("256 KiB"), 2 * 2 + 2 * 2 + 2);
}

TEST(Cache, MoreCapacityNeverAddsTraffic) {
  double last = HUGE_VAL;
  for (int kibibytes = 16; kibibytes < 20'000; kibibytes += kibibytes / 4) {
    const double traffic = gemm_traffic(std::to_string(kibibytes) + " KiB");
    EXPECT_LE(traffic, last) << kibibytes;
    last = traffic;
  }
}

TEST(Cache, NeighbouringElementsShareASector) {
  const auto moved = [](const std::string& body, const std::string& cache = "1 MiB") {
    const kernel::Kernel kernel = kernel_from(
        "kernel strided\ninput x: bf16[65536]\noutput y: bf16[65536]\ngrid i < 16 {\n" + body + "}\n");
    const engine::Activity activity =
        map_kernel(kernel, toy_simt("core.dma.granule=32 B,on_chip.size=" + cache), "").estimate.activity;
    return std::pair{activity.transferred.value / 1024, activity.dram.value / 1024};
  };
  const auto every = [](int stride, int first) {
    return fmt::format("load over row = 0 +: 1 of 1, col = 0 +: 64 of 64 x[(i * 64 + col) * {} + {}]", stride,
                       first);
  };
  const auto copy = [](const std::string& load) { return "a = " + load + "\nstore y[i * 64 +: 64], a\n"; };
  // In KiB: 1,024 elements are written, and each that is read brings its stride or a sector, whichever is
  // less.
  EXPECT_EQ(moved(copy(every(2, 0))), std::pair(2.0 + 4, 2.0 + 4));
  EXPECT_EQ(moved(copy(every(64, 0))), std::pair(2.0 + 32, 2.0 + 32));
  // Two loads each take every sector from the cache, which fetches it once.
  const std::string both = "b = " + every(2, 1) + "\n" + copy("b * " + every(2, 0));
  EXPECT_EQ(moved(both), std::pair(2.0 + 8, 2.0 + 4));
  EXPECT_EQ(moved(both, "0 B"), std::pair(2.0 + 8, 2.0 + 8));
  // Each block copies four columns, a quarter of a sector, and DRAM sees the 128 KiB once each way.
  const kernel::Kernel columns = kernel_from(R"(kernel columns
input x: bf16[1024, 64]
output y: bf16[1024, 64]
grid i < 16 { store y[0 +: 1024, i * 4 +: 4], load x[0 +: 1024, i * 4 +: 4] }
)");
  EXPECT_EQ(map_kernel(columns, toy_simt("core.dma.granule=32 B,on_chip.size=1 MiB"), "")
                .estimate.activity.dram.value,
            2 * 128 * 1024);
}

TEST(Cache, PaddingCostsNoBytesButRowsRoundToSectors) {
  const auto traffic = [](const char* granule, const char* schedule) {
    return map_kernel(engine::catalogue_kernel("elementwise"),
                      toy_simt(std::string("core.dma.granule=") + granule), "m=100,n=1000,inputs=1", schedule)
        .estimate.activity.dram.value;
  };
  EXPECT_DOUBLE_EQ(traffic("1 B", "tile_m=16,tile_n=128"), 2 * 100 * 1000 * 2);
  EXPECT_DOUBLE_EQ(traffic("32 B", "tile_m=16,tile_n=4"), 4 * 2 * 100 * 1000 * 2);
}

TEST(Cache, ServesASecondPassAndSharedHeads) {
  const auto traffic = [](const char* kernel, const char* sizes, const char* schedule, const char* cache) {
    return map_kernel(engine::catalogue_kernel(kernel), toy_simt(std::string("on_chip.size=") + cache), sizes,
                      schedule)
               .estimate.activity.dram.value /
           mebibyte;
  };
  EXPECT_DOUBLE_EQ(traffic("softmax", "m=512,n=1024", "tile_m=1,tile_n=256", "0 B"), 3);
  EXPECT_DOUBLE_EQ(traffic("softmax", "m=512,n=1024", "tile_m=1,tile_n=256", "8 MiB"), 2);
  // Queries and results are 2 MiB each, and keys and values half of one each.
  EXPECT_NEAR(traffic("attention_prefill", "heads=8,kv_heads=2,q_length=1024,kv_length=1024,head_dim=128", "",
                      "64 MiB"),
              5, 0.01);
}

/// A copy of `side` x 1,024 elements, 2 KiB a row, with a cache of 4 MiB.
double copy_traffic(int side, const kernel::LoweringOptions& structure) {
  return map_kernel(engine::catalogue_kernel("elementwise"), toy_simt("on_chip.usable=1,on_chip.size=4 MiB"),
                    fmt::format("m={},n=1024,inputs=1", side), "tile_m=1,tile_n=1024", structure)
             .estimate.activity.dram.value /
         mebibyte;
}

TEST(Cache, WarmTensorsHitIfTogetherTheyFit) {
  EXPECT_DOUBLE_EQ(copy_traffic(512, {}), 2);
  // The second input is never read, so it takes no room.
  EXPECT_DOUBLE_EQ(copy_traffic(768, {.placement = kernel::Placement::Warm}), 0);
  EXPECT_DOUBLE_EQ(copy_traffic(1024, {.placement = kernel::Placement::Warm}), 4 * 0.5);
  EXPECT_DOUBLE_EQ(copy_traffic(2048, {.placement = kernel::Placement::Warm}), 8);
  EXPECT_DOUBLE_EQ(copy_traffic(512, {.places = {{"a", {kernel::Placement::Warm, 4}}},
                                      .placement = kernel::Placement::Warm}),
                   2);
}

TEST(Cache, FreshTensorsSaveHalfItsSize) {
  EXPECT_DOUBLE_EQ(copy_traffic(512, {.placement = kernel::Placement::Fresh}), 0);
  EXPECT_DOUBLE_EQ(copy_traffic(4096, {.placement = kernel::Placement::Fresh}), 16 - 2);
}

TEST(Cache, MulticastSharesOnlyWhatCoresHaveInCommon) {
  const auto load_cycles = [](const char* kernel, const char* sizes, const char* schedule, int cores) {
    const hardware::Machine target = toy_simt(
        fmt::format("on_chip.size=64 MiB,on_chip.bytes_per_cycle_per_core=8,on_chip.multicast={}", cores));
    return map_kernel(engine::catalogue_kernel(kernel), target, sizes, schedule)
        .estimate.busy[engine::Unit::Load];
  };
  // Each core has four blocks, which load 128 x 256 elements of both operands.
  const char* tiles = "tile_m=128,tile_n=128,tile_k=64,split_k=1";
  EXPECT_DOUBLE_EQ(load_cycles("gemm", "m=512,n=512,k=256", tiles, 1), 4 * 131'072 / 8.0);
  // A pair of blocks has one operand in common.
  EXPECT_DOUBLE_EQ(load_cycles("gemm", "m=512,n=512,k=256", tiles, 2), 4 * 131'072 * 0.75 / 8.0);
  EXPECT_DOUBLE_EQ(load_cycles("elementwise", "n=4096,inputs=1", "tile_n=1024", 2), 2048 / 8.0);
}

TEST(Cache, AConvolutionFetchesEachPixelOnce) {
  const auto run = [](const char* cache) {
    return map_kernel(engine::catalogue_kernel("conv"), toy_simt(std::string("on_chip.size=") + cache),
                      "batch=4,height=32,width=32,in_channels=64,out_channels=64,filter_h=3,filter_w=3,pad_h="
                      "1,pad_w=1",
                      "tile_m=128,tile_n=64,tile_k=64,split_k=1")
        .estimate.activity;
  };
  // Input and output are half a MiB each. With no cache, nine taps read the input, and 32 blocks the filters.
  const double filters = 9 * 64 * 64 * 2;
  EXPECT_DOUBLE_EQ(run("8 MiB").dram.value, mebibyte + filters);
  EXPECT_DOUBLE_EQ(run("0 B").dram.value, 5 * mebibyte + 32 * filters);
  EXPECT_DOUBLE_EQ(run("8 MiB").macs, 4096.0 * 64 * 9 * 64);
}

}  // namespace
}  // namespace tcosim::test
