// Cycles derived by hand, on the toy chips.

#include <fmt/format.h>

#include "support/support.hpp"
#include "tcosim/program/text.hpp"

namespace tcosim::test {
namespace {

/// Each step loads 3200 bytes, which takes 32 cycles and 50 of latency, then multiplies for 100 + 16 + 30.
std::string pipeline(std::int64_t steps, int depth) {
  return fmt::format(R"(program p for systolic
    input x: bf16[{0}, 100, 16] in dram
    grid i < 1 {{
      buffer t: bf16[100, 16] in scratchpad depth {1} steps 0 to 0
      stream load {{ for j < {0} {{ wait free distance {1}  t = load x[j, 0 +: 100, 0 +: 16]  signal full }} }}
      stream compute {{ for j < {0} {{ wait full  s: fp32[100, 16] = matrix(t, t) bf16[100, 16, 16]  signal free }} }}
    }})",
                     steps, depth);
}

TEST(Engine, PipelineDepthIsTheDistanceOfAWait) {
  EXPECT_EQ(run_program(pipeline(1000, 1), toy_systolic()).cycles, 1000 * (82 + 146));
  const Estimate overlapped = run_program(pipeline(1000, 2), toy_systolic());
  EXPECT_EQ(overlapped.cycles, 82 + 1000 * 146);
  EXPECT_EQ(overlapped.bound, Bound::Matrix);
  EXPECT_EQ(overlapped.activity.dram, Bytes{1000 * 3200});
  EXPECT_FALSE(overlapped.approximate);
  EXPECT_EQ(run_program(pipeline(1000, 1), toy_systolic(), {.ideal_memory = true}).cycles, 1000 * 146);
}

TEST(Engine, ABillionStepsAreExactToo) {
  EXPECT_EQ(run_program(pipeline(1'000'000'000, 2), toy_systolic()).cycles, 82 + 146e9);
}

TEST(Engine, BandwidthLatencyAndLaunchEachBind) {
  const Estimate narrow = run_program(pipeline(1000, 2), toy_systolic("dram.bandwidth=10 GB/s"));
  EXPECT_EQ(narrow.cycles, 1000 * 320 + 50 + 146);
  EXPECT_EQ(narrow.bound, Bound::Dram);
  // Little's law: two buffers go round every 32 + 1000 + 146 cycles, the second a product behind the first.
  const Estimate distant = run_program(pipeline(1000, 2), toy_systolic("dram.latency=1000 ns"));
  EXPECT_EQ(distant.cycles, 500 * 1178 + 146);
  EXPECT_EQ(distant.bound, Bound::Latency);
  const Estimate brief = run_program(pipeline(1, 1), toy_systolic("launch=2 us"));
  EXPECT_DOUBLE_EQ(brief.cycles, 2000 + 82 + 146);
  EXPECT_EQ(brief.bound, Bound::Launch);
}

/// Each block multiplies for 512 cycles, and its result comes 32 later.
std::string blocks(int count, const std::string& buffer = "bf16[1024, 512] in scratchpad") {
  return fmt::format(R"(program p for simt
    grid i < {} warps 4 {{
      buffer t: {} steps 0 to 0
      stream compute {{ wait retired distance 1  t = fill()  s: fp32[128, 128] = matrix(t, t) bf16[128, 128, 32]  signal retired }}
    }})",
                     count, buffer);
}

TEST(Engine, BlocksRunInWavesAndResidentOnesHideLatency) {
  EXPECT_EQ(run_program(blocks(4), toy_simt()).cycles, 544);
  EXPECT_EQ(run_program(blocks(5), toy_simt()).cycles, 2 * 544);
  EXPECT_EQ(run_program(blocks(400), toy_simt()).cycles, 100 * 544);
  EXPECT_EQ(run_program(blocks(400, "bf16[512, 512] in scratchpad"), toy_simt()).cycles, 100 * 512 + 32);
  // 128 threads of 32 + 128 registers take 80 KiB, so 100 KiB hold one block and 256 KiB three.
  const std::string in_registers = blocks(12, "fp32[128, 128] in registers");
  EXPECT_EQ(run_program(in_registers, toy_simt("core.registers.size=100 KiB")).cycles, 3 * 544);
  EXPECT_EQ(run_program(in_registers, toy_simt()).cycles, 3 * 512 + 32);
}

TEST(Engine, EachUnitNeedsAWarpFromAnyResidentBlock) {
  const auto cycles = [](int count) {
    return run_program(replaced(blocks(count, "bf16[1, 1] in scratchpad"), "warps 4", "warps 1"), toy_simt())
        .cycles;
  };
  EXPECT_EQ(cycles(4), 4 * 512 + 32);
  EXPECT_EQ(cycles(16), 4 * 512 + 32);
}

TEST(Engine, ImpossibleBuffersAndEmptyGridsAreErrors) {
  const auto failure = [](const std::string& from, const std::string& to) {
    return failure_of<std::runtime_error>(
        [&] { run_program(replaced(pipeline(10, 2), from, to), toy_systolic()); });
  };
  EXPECT_THAT(failure("depth 2", "depth 0"), HasSubstr("the buffer 't' is 0 copies"));
  EXPECT_THAT(failure("t: bf16[100, 16]", "t: bf16[1, 1]"), HasSubstr("too small for the 1600 elements"));
  EXPECT_THAT(failure("i < 1", "i < 100 / 128"), HasSubstr("no grid has any blocks"));
}

TEST(Engine, UnevenBlocksTakeTheirMeanButNoLessThanTheLongest) {
  const auto triangle = [](int cores) {
    return run_program(R"(program p for systolic
      grid i < 8 { stream s { t: bf16[100, 16] = fill()  for j < i + 1 { s: fp32[100, 16] = matrix(t, t) bf16[100, 16, 16] } } })",
                       toy_systolic(fmt::format("cores={}", cores)));
  };
  EXPECT_DOUBLE_EQ(triangle(1).cycles, 36 * 146);
  EXPECT_EQ(triangle(1).activity.macs, 36 * 100 * 16 * 16);
  EXPECT_EQ(triangle(8).cycles, 8 * 146);
}

TEST(Engine, BrokenTokensAreErrors) {
  const auto failure = [](const std::string& text) {
    return failure_of([&] { run_program(text, toy_systolic()); });
  };
  EXPECT_THAT(failure(replaced(pipeline(10, 2), "free distance 2", "free")),
              HasSubstr("deadlocks on the token 'free'"));
  EXPECT_THAT(failure(replaced(pipeline(10, 2), "for j < 10", "for j < 9")),
              HasSubstr("waits 9 times for 'free', but signals it 10"));
  EXPECT_THAT(failure(pipeline(10, 33)), HasSubstr("0 to 32"));
}

TEST(Engine, EditingAPrintedGemmChangesItsTime) {
  for (const auto& [name, schedule] : {std::pair{"h100-sxm5", "tile_m=128,tile_n=256,tile_k=64,stages=1"},
                                       {"tpu-v4i", "tile_m=512,tile_n=512,tile_k=512,stages=1"}}) {
    const Machine target = machine(name);
    const Mapping mapping = map_kernel(library_kernel("gemm"), target, "m=4096,n=4096,k=4096", schedule);
    const std::string text = print_program(lower(library_kernel("gemm"), target.chip, {}), mapping.symbols);
    const auto edited = [&](const std::string& from, const std::string& to) {
      return run_program(replaced(text, from, to), target).cycles / mapping.estimate.cycles;
    };
    EXPECT_LT(edited("wait a_tile_free distance stages", ""), 0.8) << name;
    EXPECT_LT(edited("wait a_tile_loaded", ""), 0.8) << name;
    EXPECT_GT(edited("signal a_tile_free",
                     "for r < 8 { e: fp32[tile_m, tile_n] = special(sum) } signal a_tile_free"),
              1.2)
        << name;
  }
}

}  // namespace
}  // namespace tcosim::test
