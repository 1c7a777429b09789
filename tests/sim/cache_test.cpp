#include "support/support.hpp"

namespace tcosim::test {
namespace {

constexpr double mebibyte = 0x1p20;

/// 8 x 8 tiles on 16 cores, one block each. Each matrix is 2 MiB.
double gemm_traffic(const std::string& cache, const std::string& group = "4") {
  const Machine target = toy_simt("cores=16,core.max_blocks=1,on_chip.usable=1,on_chip.size=" + cache);
  return map_kernel(library_kernel("gemm"), target, "m=1024,n=1024,k=1024",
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

TEST(Cache, PaddingCostsNoBytesButRowsRoundToSectors) {
  const auto traffic = [](const char* granule, const char* schedule) {
    return map_kernel(library_kernel("elementwise"), toy_simt(std::string("core.dma.granule=") + granule),
                      "m=100,n=1000,inputs=1", schedule)
        .estimate.activity.dram.value;
  };
  EXPECT_DOUBLE_EQ(traffic("1 B", "tile_m=16,tile_n=128"), 2 * 100 * 1000 * 2);
  EXPECT_DOUBLE_EQ(traffic("32 B", "tile_m=16,tile_n=4"), 4 * 2 * 100 * 1000 * 2);
}

TEST(Cache, ServesASecondPassAndSharedHeads) {
  const auto traffic = [](const char* kernel, const char* sizes, const char* schedule, const char* cache) {
    return map_kernel(library_kernel(kernel), toy_simt(std::string("on_chip.size=") + cache), sizes, schedule)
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

}  // namespace
}  // namespace tcosim::test
