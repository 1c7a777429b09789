// Cycles derived by hand, on the toy chips.

#include <fmt/format.h>

#include "helpers/support.hpp"
#include "tcosim/kernel/lowered/text.hpp"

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
  const engine::Estimate overlapped = run_program(pipeline(1000, 2), toy_systolic());
  EXPECT_EQ(overlapped.cycles, 82 + 1000 * 146);
  EXPECT_EQ(overlapped.bottleneck, engine::Bottleneck::Matrix);
  EXPECT_EQ(overlapped.activity.dram, Bytes{1000 * 3200});
  EXPECT_FALSE(overlapped.approximate);
  EXPECT_EQ(run_program(pipeline(1000, 1), toy_systolic(), {.ideal_memory = true}).cycles, 1000 * 146);
}

TEST(Engine, ABillionStepsAreExactToo) {
  EXPECT_EQ(run_program(pipeline(1'000'000'000, 2), toy_systolic()).cycles, 82 + 146e9);
}

TEST(Engine, BandwidthLatencyAndLaunchEachBind) {
  const engine::Estimate narrow = run_program(pipeline(1000, 2), toy_systolic("dram.bandwidth=10 GB/s"));
  EXPECT_EQ(narrow.cycles, 1000 * 320 + 50 + 146);
  EXPECT_EQ(narrow.bottleneck, engine::Bottleneck::Dram);
  // Little's law: two buffers go round every 32 + 1000 + 146 cycles, the second a product behind the first.
  const engine::Estimate distant = run_program(pipeline(1000, 2), toy_systolic("dram.latency=1000 ns"));
  EXPECT_EQ(distant.cycles, 500 * 1178 + 146);
  EXPECT_EQ(distant.bottleneck, engine::Bottleneck::Latency);
  const engine::Estimate brief = run_program(pipeline(1, 1), toy_systolic("launch=2 us"));
  EXPECT_DOUBLE_EQ(brief.cycles, 2000 + 82 + 146);
  EXPECT_EQ(brief.bottleneck, engine::Bottleneck::Launch);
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

TEST(Engine, InterleavedBlocksShareOutTheArrays) {
  const auto cycles = [](int interleave) {
    return run_program(fmt::format(R"(program p for systolic
      grid i < 4 interleave {} {{ stream compute {{ t: bf16[1, 1] = fill()  s: fp32[1, 1] = matrix(t, t) bf16[1, 16, 16] }} }})",
                                   interleave),
                       toy_systolic("core.matrix.count=4"))
        .cycles;
  };
  // One pass of 16 + 1 + 30 cycles gains nothing from being split.
  EXPECT_EQ(cycles(1), 4 * 47);
  EXPECT_THAT(cycles(4), AllOf(testing::Ge(47), testing::Lt(2 * 47)));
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
              testing::ContainsRegex("deadlocks: 'load' .line [0-9]+. waits for 'free' from 'compute' .*; "
                                     "'compute' .* waits for 'full' from 'load'"));
  EXPECT_THAT(failure(replaced(pipeline(10, 2), "for j < 10", "for j < 9")),
              HasSubstr("waits 9 times for 'free', but signals it 10"));
  EXPECT_THAT(failure(pipeline(10, 33)), HasSubstr("0 to 32"));
}

TEST(Engine, WholeTilesPadTheStationaryOperandAlone) {
  const auto bytes = [](const std::string& changes, const std::string& tiles = "tile_n=40,tile_k=20",
                        ElementType type = ElementType::Bf16) {
    return map_kernel(engine::catalogue_kernel("gemm"),
                      toy_systolic("core.matrix.whole_tiles=true" + changes), "m=10,n=40,k=20",
                      "tile_m=10,split_k=1," + tiles, {type})
        .estimate.activity.dram.value;
  };
  // a has 200 elements, b 20 x 40, and c 400.
  EXPECT_DOUBLE_EQ(bytes(""), 2 * (200 + 32 * 48 + 400));
  EXPECT_DOUBLE_EQ(bytes(",core.matrix.rows=32,core.matrix.cols=8"), 2 * (200 + 32 * 40 + 400));
  EXPECT_DOUBLE_EQ(bytes(",core.matrix.rate.bf16=4"), 2 * (200 + 64 * 48 + 400));
  EXPECT_DOUBLE_EQ(bytes(",core.matrix.dataflow=is"), 2 * (16 * 32 + 800 + 400));
  EXPECT_DOUBLE_EQ(bytes(",core.matrix.dataflow=os"), 2 * (200 + 800 + 400));
  // Each column of tiles reads a again, and a tile narrower than the array takes a block of its own.
  EXPECT_DOUBLE_EQ(bytes("", "tile_n=16,tile_k=16"), 2 * (3 * 200 + 32 * 48 + 400));
  EXPECT_DOUBLE_EQ(bytes("", "tile_n=8,tile_k=20"), 2 * (5 * 200 + 32 * 80 + 400));
  // These weights are converted on their way to the array.
  EXPECT_DOUBLE_EQ(bytes("", "tile_n=40,tile_k=20", ElementType::Int8), 200 + 32 * 48 + 400);
}

TEST(Engine, WholeTilesFollowATranspose) {
  const kernel::Kernel kernel = kernel_from(R"(kernel turned
    input a: bf16[10, 20]
    input w: bf16[40, 20]
    output c: fp32[10, 40]
    grid i < 1 { store c[0 +: 10, 0 +: 40], dot(load a[0 +: 10, 0 +: 20], transpose(load w[0 +: 40, 0 +: 20])) })");
  const hardware::Machine tall =
      toy_systolic("core.matrix.whole_tiles=true,core.matrix.rows=32,core.matrix.cols=8");
  EXPECT_DOUBLE_EQ(map_kernel(kernel, tall, "").estimate.activity.dram.value, 2 * (200 + 40 * 32) + 4 * 400);
}

TEST(Engine, TpuV1FetchesNineTilesOrFourLargerOnes) {
  const auto fetch_us = [](const std::string& changes) {
    const kernel::LoweringOptions weights_alone{
        .dtype = ElementType::Int8,
        .places = {{"a", {kernel::Placement::Scratchpad}}, {"c", {kernel::Placement::Scratchpad}}}};
    const engine::Estimate estimate = map_kernel(engine::catalogue_kernel("gemm"), machine("tpu-v1", changes),
                                                 "m=64,n=600,k=600", "", weights_alone)
                                          .estimate;
    return estimate.activity.dram.value / 34e3;
  };
  EXPECT_DOUBLE_EQ(fetch_us(""), 9 * 256 * 256 / 34e3);                                           // 17.3
  EXPECT_DOUBLE_EQ(fetch_us("core.matrix.rows=512,core.matrix.cols=512"), 4 * 512 * 512 / 34e3);  // 30.8
}

TEST(Engine, EditingAPrintedGemmChangesItsTime) {
  for (const auto& [name, schedule] : {std::pair{"h100-sxm5", "tile_m=128,tile_n=256,tile_k=64,stages=1"},
                                       {"tpu-v4i", "tile_m=512,tile_n=512,tile_k=512,stages=1"}}) {
    const hardware::Machine target = machine(name);
    const engine::Mapping mapping =
        map_kernel(engine::catalogue_kernel("gemm"), target, "m=4096,n=4096,k=4096", schedule);
    const std::string text = kernel::print_program(
        kernel::lower(engine::catalogue_kernel("gemm"), target.chip, {}).or_throw(), mapping.symbols);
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
