#include <algorithm>
#include <bit>

#include "helpers/command.hpp"
#include "tcosim/api/problem.hpp"

// What `software: triton` predicts. ptxas's figures are for the kernels of tests/app/python/kernels.py in
// fp16, compiled by Triton 3.6 as tools/registers does.
namespace tcosim::test {
namespace {

constexpr const char* a100 = "a100-sxm4-80gb";
constexpr const char* h100 = "h100-sxm5";

api::Problem compiled(const char* chip, const char* kernel, const api::Values& sizes, std::int64_t cap = 0) {
  return {api::Chip::load(chip),
          api::Kernel::load(kernel),
          sizes,
          {.dtype = "fp16", .software = "triton", .max_registers = cap}};
}

api::Problem compiled_gemm(const char* chip, std::int64_t cap = 0) {
  return compiled(chip, "gemm", {{"m", 4096}, {"n", 4096}, {"k", 4096}}, cap);
}

api::Problem compiled_attention(const char* chip, std::int64_t head_dim) {
  return compiled(
      chip, "attention_prefill",
      {{"heads", 64}, {"kv_heads", 64}, {"q_length", 4096}, {"kv_length", 4096}, {"head_dim", head_dim}});
}

api::Estimate gemm_estimate(const api::Problem& gemm, std::array<std::int64_t, 5> config) {
  const auto [m, n, k, warps, stages] = config;
  return gemm.estimate(
      gemm.schedule({{"tile_m", m}, {"tile_n", n}, {"tile_k", k}, {"warps", warps}, {"stages", stages}}));
}

api::Estimate attention_estimate(const api::Problem& attention, std::array<std::int64_t, 4> config) {
  const auto [q, kv, warps, stages] = config;
  return attention.estimate(
      attention.schedule({{"tile_q", q}, {"tile_kv", kv}, {"warps", warps}, {"stages", stages}}));
}

void expect_as_ptxas(const api::Estimate& ours, std::int64_t warps, double registers, double spilled) {
  const double threads = 32.0 * static_cast<double>(warps);
  EXPECT_NEAR(ours.register_bytes / threads / 4, registers, 0.15 * registers);
  EXPECT_NEAR(ours.spilled_bytes / threads, spilled, 0.35 * spilled);
}

TEST(Compiler, AMatmulsRegistersAndSpillsAreNearThoseOfPtxas) {
  struct Row {
    const char* chip;
    std::array<std::int64_t, 5> config;
    std::int64_t cap;
    double registers;
    double spilled;
  };
  for (const auto& [chip, config, cap, registers, spilled] : std::to_array<Row>({
           {a100, {32, 32, 32, 4, 3}, 0, 45, 0},
           {a100, {64, 64, 32, 4, 4}, 0, 80, 0},
           {a100, {128, 128, 32, 4, 3}, 0, 230, 0},
           {a100, {128, 128, 64, 4, 4}, 0, 253, 0},
           {a100, {64, 64, 64, 2, 1}, 0, 164, 0},
           {a100, {64, 256, 16, 2, 4}, 0, 255, 296},
           {a100, {128, 128, 32, 4, 3}, 168, 168, 200},
           {a100, {128, 64, 64, 4, 3}, 96, 96, 208},
           {h100, {64, 64, 32, 4, 4}, 0, 60, 0},
           {h100, {128, 128, 32, 4, 3}, 0, 168, 0},
           {h100, {128, 128, 128, 4, 3}, 0, 242, 0},
           {h100, {128, 64, 32, 2, 4}, 0, 238, 0},
           {h100, {128, 128, 64, 8, 3}, 128, 115, 0},
           {h100, {256, 128, 32, 4, 4}, 0, 255, 512},
           {h100, {128, 256, 64, 4, 3}, 0, 255, 776},
       })) {
    SCOPED_TRACE(fmt::format("{} {} cap {}", chip, testing::PrintToString(config), cap));
    expect_as_ptxas(gemm_estimate(compiled_gemm(chip, cap), config), config[3], registers, spilled);
  }
}

TEST(Compiler, AttentionsRegistersAreNearThoseOfPtxas) {
  expect_as_ptxas(attention_estimate(compiled_attention(a100, 64), {128, 64, 8, 4}), 8, 179, 0);
  expect_as_ptxas(attention_estimate(compiled_attention(a100, 128), {128, 32, 8, 2}), 8, 199, 0);
  expect_as_ptxas(attention_estimate(compiled_attention(h100, 64), {128, 64, 4, 3}), 4, 229, 0);
  expect_as_ptxas(attention_estimate(compiled_attention(h100, 128), {128, 128, 8, 3}), 8, 209, 0);
  for (const char* chip : {a100, h100})
    EXPECT_GT(attention_estimate(compiled_attention(chip, 128), {128, 64, 4, 3}).spilled_bytes, 0) << chip;
}

TEST(Compiler, ANormHoldsItsRowButNeitherItsMaskNorItsSquares) {
  const api::Kernel norm = api::Kernel::parse(R"(kernel norm
size n, valid
input x: fp16[1024, n]
input residual: fp16[1024, n]
input gain: fp16[n]
output y: fp16[1024, n]
grid i < 1024 {
  inside = cols(n) < valid
  row = cast(load x[i, 0 +: n], fp32) + cast(load residual[i, 0 +: n], fp32)
  scale = rsqrt(row_sum(row * row))
  store y[i, 0 +: n], cast(select(inside, row * scale * cast(load gain[0 +: n], fp32), 0), fp16)
}
)");
  const auto estimate = [&](std::int64_t n) {
    return api::Problem(api::Chip::load(h100), norm, {{"n", n}, {"valid", n - 16}}, {.software = "triton"})
        .estimate(api::Schedule{4});
  };
  // ptxas's figures for `rms_norm` of tools/register_kernels.py.
  expect_as_ptxas(estimate(8192), 4, 109, 0);
  expect_as_ptxas(estimate(16384), 4, 226, 0);
}

TEST(Compiler, SumsThatSpillCostMoreThanASmallTile) {
  for (const char* chip : {a100, h100}) {
    const api::Problem gemm = compiled_gemm(chip);
    EXPECT_GT(gemm_estimate(gemm, {128, 256, 64, 4, 3}).seconds,
              gemm_estimate(gemm, {64, 64, 32, 4, 3}).seconds)
        << chip;
  }
}

TEST(Compiler, InductorsAttentionIsAmongTheBestAndTheFirstPickDoesNotSpill) {
  const api::Problem attention = compiled_attention(h100, 128);
  const std::vector<api::Choice> best = attention.best(10);
  EXPECT_EQ(best.front().estimate.spilled_bytes, 0);
  for (const std::int64_t tile_kv : {64, 128})
    EXPECT_THAT(
        best,
        testing::Contains(testing::Field(
            &api::Choice::schedule,
            attention.schedule(
                {{"tile_q", 128}, {"tile_kv", tile_kv}, {"stages", 3}, {"warps", 8}, {"interleave", 1}}))));
}

TEST(Compiler, WarpsWithNoRowsOfTheirOwnRepeatTheFirstProduct) {
  const auto issued = [](int warps) {
    return ask(fmt::format(
        "kernel attention_prefill --chip h100-sxm5 --software triton --arg "
        "heads=1,kv_heads=1,q_length=64,kv_length=64,head_dim=64 --schedule tile_q=64,tile_kv=64,warps={}",
        warps))["issued_macs"];
  };
  EXPECT_EQ(issued(4), 2 * 64 * 64 * 64);
  EXPECT_EQ(issued(8), 3 * 64 * 64 * 64);
}

TEST(Compiler, ACapOnRegistersLetsMoreBlocksShareACore) {
  // With two stages a lone block waits for its loads, so a second is worth a few reloads.
  const auto estimate = [](std::int64_t cap) {
    return gemm_estimate(compiled_gemm(a100, cap), {128, 128, 32, 8, 2});
  };
  EXPECT_LT(estimate(128).seconds, 0.8 * estimate(0).seconds);
  EXPECT_EQ(estimate(1000).seconds, estimate(0).seconds);
  EXPECT_THAT(failure_of<api::Error>([] { compiled_gemm(a100, -1); }), HasSubstr("max_registers"));

  const std::string line =
      "kernel gemm --chip a100-sxm4-80gb --dtype fp16 --arg m=4096,n=4096,k=4096 --schedule "
      "tile_m=128,tile_n=128,tile_k=32,warps=8,stages=2 --max-registers ";
  const Json capped = ask(line + "128 --software triton");
  EXPECT_EQ(capped["thread_registers"], 128);
  EXPECT_DOUBLE_EQ(capped["full_clock_time_us"], estimate(128).seconds * 1e6);
  expect_refusal(line + "64", 3, "registers");
  expect_refusal(line + "0", 2, "max-registers");
}

TEST(Compiler, TheSearchKeepsToWhatTritonEmitsOnEveryPath) {
  for (const auto& [kernel, sizes] : std::to_array<std::pair<const char*, api::Values>>({
           {"gemm", {{"m", 40}, {"n", 200}, {"k", 9000}}},
           {"gemm", {{"m", 3000}, {"n", 3000}, {"k", 3000}}},
           {"attention_prefill",
            {{"heads", 8}, {"kv_heads", 8}, {"q_length", 700}, {"kv_length", 700}, {"head_dim", 128}}},
           {"softmax", {{"m", 3000}, {"n", 3000}}},
       })) {
    const api::Problem problem = compiled(h100, kernel, sizes);
    double least = HUGE_VAL;
    for (const api::Schedule& schedule : problem.legal()) {
      least = std::min(least, problem.estimate(schedule).seconds);
      for (std::size_t i = 0; i < schedule.size(); ++i) {
        const std::string& knob = problem.knobs()[i];
        EXPECT_TRUE(knob == "stages" || std::has_single_bit(static_cast<std::uint64_t>(schedule[i]))) << knob;
        EXPECT_TRUE(schedule[i] == 1 || (knob != "split_k" && knob != "interleave")) << knob;
      }
    }
    EXPECT_EQ(problem.best(1).front().estimate.seconds, least) << kernel;

    std::string line = fmt::format("kernel {} --chip {} --dtype fp16 --software triton", kernel, h100);
    for (const auto& [name, size] : sizes) line += fmt::format(" --arg {}={}", name, size);
    const Json result = ask(line);
    EXPECT_DOUBLE_EQ(problem.estimate(problem.schedule({})).seconds * 1e6, result["full_clock_time_us"])
        << kernel;
    EXPECT_NEAR(least * 1e6, result["full_clock_time_us"], 0.01 * least * 1e6) << kernel;
  }
}

TEST(Compiler, ALoweredProgramKeepsItsCapAndLayouts) {
  const TempFolder folder;
  const std::string line =
      "kernel attention_prefill --chip h100-sxm5 --software triton --max-registers 96 --arg "
      "heads=8,kv_heads=8,q_length=512,kv_length=512,head_dim=64 --schedule tile_q=64,tile_kv=128,warps=8";
  const std::string program = call(line + " --emit lowered").out;
  EXPECT_THAT(program, testing::AllOf(HasSubstr(" by_rows"), HasSubstr(" max_registers 96")));
  EXPECT_EQ(ask("kernel " + folder.write("a.lowered", program) + " --chip h100-sxm5")["cycles"],
            ask(line)["cycles"]);
}

}  // namespace
}  // namespace tcosim::test
