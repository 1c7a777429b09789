// Work that depends on indices, against counting every point.

#include <fmt/format.h>

#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

/// Each `i`, `j` that meets the condition does one multiply-add.
engine::Estimate count_where(const std::string& condition, int n) {
  const kernel::Kernel kernel = kernel_from(fmt::format(R"(kernel t
    size n
    input x: bf16[1, 1]
    output y: fp32[n, n]
    grid i < n {{ for j < n {{ if {} {{ store y[i, j], dot(load x[0, 0], load x[0, 0]) }} }} }})",
                                                        condition));
  return map_kernel(kernel, toy_simt(), fmt::format("n={}", n), "stages=1,warps=4").estimate;
}

TEST(Indices, ConditionsAreCountedExactly) {
  EXPECT_NEAR(count_where("j == i", 256).activity.macs, 256, 1e-6);
  EXPECT_NEAR(count_where("j == i + 1", 256).activity.macs, 255, 1e-6);
  EXPECT_NEAR(count_where("j <= i", 300).activity.macs, 150 * 301, 1e-6);
  EXPECT_NEAR(count_where("j == 7", 100'000).activity.macs, 100'000, 1e-3);
  EXPECT_NEAR(count_where("i % 4 == 2", 1002).activity.macs, 250 * 1002, 1e-6);
}

TEST(Indices, TooManyPartsAreSampledWithoutAliasing) {
  for (const int period : {2, 3, 4}) {
    for (int phase = 0; phase < period; ++phase) {
      const engine::Estimate estimate = count_where(fmt::format("i % {} == {}", period, phase), 49'152);
      EXPECT_NEAR(estimate.activity.macs / 49'152 / 49'152, 1.0 / period, 0.05);
      EXPECT_TRUE(estimate.approximate);
    }
  }
}

TEST(Indices, AnyWayOfNumberingTilesDoesTheSameWork) {
  const auto gemm = [](const std::string& walk, const std::string& end = "") {
    const kernel::Kernel kernel = kernel_from(fmt::format(R"(kernel t
      input a: bf16[1270, 512]
      input b: bf16[512, 2000]
      output c: fp32[1270, 2000]
      grid {}
        sum = for t < 8 carry sum = fill(0, fp32[128, 128]) {{
          yield dot(load a[i * 128 +: 128, t * 64 +: 64], load b[t * 64 +: 64, j * 128 +: 128], sum)
        }}
        store c[i * 128 +: 128, j * 128 +: 128], sum
      }} {})",
                                                          walk, end));
    const engine::Activity activity = map_kernel(kernel, machine("h100-sxm5"), "").estimate.activity;
    EXPECT_NEAR(activity.macs / (1270.0 * 2000 * 512), 1, 0.001) << walk;
    EXPECT_NEAR(activity.dram.value / (2.0 * 512 * (1270 + 2000) + 4.0 * 1270 * 2000), 1, 0.01) << walk;
  };
  gemm("i < 10, j < 16 {");
  gemm("p < 160 { let i = p / 16  let j = p - i * 16");
  gemm(
      "p < 160 { let band = min(10 - p / 128 * 8, 8)  let i = p / 128 * 8 + p % 128 % band  let j = p % 128 "
      "/ band");
  gemm("w < 132 { for r < ceil((160 - w) / 132) { let i = (w + r * 132) / 16  let j = (w + r * 132) % 16",
       "}");
  gemm("w < 132 { for r < 2 { if w + r * 132 < 160 { let i = (w + r * 132) / 16  let j = (w + r * 132) % 16",
       "} }");
}

}  // namespace
}  // namespace tcosim::test
