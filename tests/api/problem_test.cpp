#include "tcosim/api/problem.hpp"

#include <algorithm>
#include <thread>

#include "helpers/command.hpp"
#include "tcosim/api/builder.hpp"

namespace tcosim::test {
namespace {

using api::Problem;
using api::Schedule;

Problem gemm_on(const std::string& name, const api::Options& options = {}) {
  return {api::Chip::load(name), api::Kernel::load("gemm"), {{"m", 1000}, {"n", 3000}, {"k", 2000}}, options};
}

Schedule tiles(const Problem& gemm, std::int64_t m, std::int64_t n, std::int64_t stages, std::int64_t warps) {
  return gemm.schedule(
      {{"tile_m", m}, {"tile_n", n}, {"tile_k", 64}, {"split_k", 1}, {"stages", stages}, {"warps", warps}});
}

TEST(Library, AgreesWithTheKernelCommand) {
  for (const char* name : sample_chips) {
    const Json result = ask(fmt::format("kernel gemm --chip {} --arg m=8000,n=3000,k=2000", name));
    const Problem gemm =
        gemm_on(name, {.sustained = true}).with_sizes({{"m", 8000}, {"n", 3000}, {"k", 2000}});
    for (const Schedule& schedule :
         {gemm.schedule(result["schedule"].get<api::Values>()), gemm.schedule({})}) {
      const api::Estimate estimate = gemm.estimate(schedule);
      EXPECT_DOUBLE_EQ(estimate.seconds * 1e6, result["time_us"]) << name;
      EXPECT_DOUBLE_EQ(estimate.joules, result["energy_j"]) << name;
      EXPECT_EQ(estimate.bound, result["bound"].get<std::string>());
    }
  }
}

TEST(Library, TakesTritonsIr) {
  const std::string path = TCOSIM_SOURCE_DIR "/tests/kernel/triton/fixtures/softmax.ttir";
  const Problem softmax(api::Chip::load("l4"), api::Kernel::parse(read_file(path).text),
                        {{"height", 4096}, {"width", 30}, {"grid_x", 512}}, {.sustained = true});
  EXPECT_THAT(softmax.knobs(), ElementsAre("warps"));
  EXPECT_DOUBLE_EQ(softmax.estimate(Schedule{4}).seconds * 1e6,
                   ask("kernel " + path +
                       " --chip l4 --arg height=4096,width=30 --grid 512 --schedule warps=4")["time_us"]);
}

TEST(Library, OnlySustainedCallsMeetThePowerCap) {
  const auto seconds = [](bool sustained) {
    const Problem gemm = gemm_on("t4", {"fp16", sustained});
    return gemm.estimate(tiles(gemm, 128, 128, 2, 4)).seconds;
  };
  EXPECT_GT(seconds(true), 1.1 * seconds(false));
}

TEST(Library, SaysWhatABlockTakesAndWhyItDoesNotFit) {
  const Problem gemm = gemm_on("a100-sxm4-80gb");
  const api::Estimate fitting = gemm.estimate(tiles(gemm, 128, 128, 3, 4));
  EXPECT_EQ(fitting.scratchpad_bytes, 3 * (128 + 128) * 64 * 2);
  EXPECT_GE(fitting.register_bytes, 128 * 128 * 4);
  EXPECT_EQ(gemm.why_not(tiles(gemm, 128, 128, 3, 4)), "");

  const api::Estimate deep = gemm.estimate(tiles(gemm, 128, 256, 4, 8));
  EXPECT_EQ(deep.misfit, api::Misfit::Scratchpad);
  EXPECT_EQ(deep.seconds, HUGE_VAL);
  EXPECT_EQ(deep.scratchpad_bytes, 4 * (128 + 256) * 64 * 2);
  EXPECT_THAT(gemm.why_not(tiles(gemm, 128, 256, 4, 8)), HasSubstr("196,608 bytes"));
  EXPECT_EQ(gemm.estimate(tiles(gemm, 128, 256, 1, 1)).misfit, api::Misfit::Registers);
  EXPECT_EQ(gemm.estimate(tiles(gemm, 64, 64, 1, 128)).misfit, api::Misfit::Warps);
  EXPECT_EQ(gemm.estimate(tiles(gemm, -64, 64, 1, 4)).misfit, api::Misfit::Invalid);
  EXPECT_THAT(gemm.why_not(tiles(gemm, 64, 64, 1'000'000'000, 4)), HasSubstr("'stages' must lie between"));
  EXPECT_FALSE(gemm.estimate(tiles(gemm, 4096, 4096, 0, 0)).fits()) << "whatever is searched";
  EXPECT_TRUE(gemm.legal({{"tile_m", 4096}, {"tile_n", 4096}}).empty());
}

TEST(Library, TritonsCodeKeepsOneBufferFewerAndSpills) {
  const Problem perfect = gemm_on("a100-sxm4-80gb");
  const Problem compiled = gemm_on("a100-sxm4-80gb", {.software = "triton"});
  const Schedule usual = tiles(perfect, 128, 128, 3, 4);
  EXPECT_EQ(compiled.estimate(usual).scratchpad_bytes, 2 * (128 + 128) * 64 * 2);
  EXPECT_GT(compiled.estimate(tiles(perfect, 128, 128, 4, 4)).seconds, perfect.estimate(usual).seconds);
  const api::Estimate spilling = compiled.estimate(tiles(perfect, 256, 256, 2, 4));
  EXPECT_TRUE(spilling.fits());
  EXPECT_GT(spilling.seconds, 3 * compiled.estimate(usual).seconds);
  EXPECT_THAT(failure_of<api::Error>([] { gemm_on("l4", {.software = "vllm"}); }),
              HasSubstr("name a compiler"));
}

TEST(Library, TheBestAreTheFastestOfAllLegalSchedulesOnAnyThread) {
  for (const char* name : {"h100-sxm5", "tpu-v5e"}) {
    const Problem gemm = gemm_on(name, {.sustained = true});
    const std::vector<Schedule> legal = gemm.legal({{"split_k", 1}});
    ASSERT_GT(legal.size(), 100);
    Schedule batch;
    for (const Schedule& schedule : legal) batch.insert(batch.end(), schedule.begin(), schedule.end());
    std::vector<api::Estimate> all(legal.size());
    std::jthread other([&] { gemm.estimate(batch, all); });
    const std::vector<api::Choice> best = gemm.best(20, {{"split_k", 1}});
    other.join();

    EXPECT_TRUE(std::ranges::all_of(all, &api::Estimate::fits));
    std::ranges::sort(all, {}, &api::Estimate::seconds);
    ASSERT_EQ(best.size(), 20);
    for (std::size_t i = 0; i < best.size(); ++i) {
      EXPECT_EQ(best[i].estimate.seconds, all[i].seconds) << name;
      EXPECT_EQ(gemm.estimate(best[i].schedule).seconds, all[i].seconds) << name;
    }
    EXPECT_TRUE(gemm.best(0).empty());
  }
}

TEST(Library, WrongInputThrowsItsOneError) {
  const auto error = [](auto action) { return failure_of<api::Error>(action); };
  const Problem gemm = gemm_on("tpu-v5e");
  EXPECT_THAT(error([] { api::Chip::load("h100"); }), HasSubstr("did you mean 'h100-sxm5'?"));
  EXPECT_THAT(error([] { api::Chip::load("l4", {{"clock", "2"}}); }), HasSubstr("needs a unit"));
  EXPECT_THAT(error([] { api::Chip::parse("base: l4\r\ncores: many\r\n", "mine.yaml"); }),
              HasSubstr("mine.yaml:2:8:"));
  EXPECT_THAT(error([] { api::Kernel::parse("kernel k\nsize"); }), HasSubstr("kernel.tile:2:"));
  EXPECT_THAT(error([] { gemm_on("l4", {"half"}); }), HasSubstr("half"));
  EXPECT_THAT(error([&] { gemm.with_sizes({{"m", 1}, {"n", 1}}); }), HasSubstr("the size 'k'"));
  EXPECT_THAT(error([&] { gemm.schedule({{"warps", 4}}); }), HasSubstr("no knob 'warps' on tpu-v5e"));
  EXPECT_THAT(error([&] { gemm.estimate(Schedule{1, 2}); }), HasSubstr("a schedule needs"));
  EXPECT_THAT(error([&] { gemm.estimate(Schedule{1, 2}, {}); }), HasSubstr("need 0 values"));
}

TEST(Builder, GivesTheKernelThatItsTextWould) {
  using api::Builder;
  using api::Index;
  Builder b("fused_mlp");
  const Index m = b.size("m");
  const Index width = b.size("width");
  const Index hidden = b.size("hidden");
  const Index tile_m = b.tile_knob("tile_m", m);
  const Index tile_h = b.tile_knob("tile_h", hidden);
  const api::Tensor x = b.input("x", "In", {m, width});
  const api::Tensor up = b.input("up", "In", {width, hidden});
  const api::Tensor down = b.input("down", "In", {hidden, width});
  const api::Tensor y = b.output("y", "In", {m, width});
  b.grid({ceil_div(m, tile_m)}, [&](const Builder::Indices& block) {
    const std::vector<api::Axis> rows{{block[0] * tile_m, tile_m}, {0, width}};
    const api::Tile tokens = b.load(x, rows);
    const auto step = [&](const Index& h, const Builder::Tiles& sum) -> Builder::Tiles {
      const api::Tile product = b.apply("dot", {tokens, b.load(up, {{0, width}, {h * tile_h, tile_h}})});
      const api::Tile inner = b.cast(b.apply("relu", {product}), "In");
      return {b.apply("dot", {inner, b.load(down, {{h * tile_h, tile_h}, {0, width}}), sum[0]})};
    };
    b.store(y, rows,
            b.cast(b.loop(ceil_div(hidden, tile_h), {b.fill(0, "wide(In)", tile_m, width)}, step)[0], "In"));
  });
  for (const char* name : sample_chips) {
    const auto best = [&](const api::Kernel& kernel) {
      return Problem(api::Chip::load(name), kernel, {{"m", 5000}, {"width", 128}, {"hidden", 1000}})
          .best(1)
          .at(0);
    };
    EXPECT_EQ(best(b.finish()).estimate.seconds, best(api::Kernel::parse(fused_mlp)).estimate.seconds)
        << name;
  }
}

TEST(Builder, HasEveryOtherForm) {
  using api::Builder;
  using api::Index;
  Builder b("masked");
  const Index n = b.size("n");
  const Index side = b.listed_knob("side", {16, 32, 48});
  b.require(equal(n % side, 0));
  const api::Tensor between = b.workspace("between", "fp32", {n, n});
  const api::Tensor out = b.output("out", "fp32", {n, n});
  b.grid(
      {n / side, n / side},
      [&](const Builder::Indices& at) {
        const auto mask = [&](const Builder::Tiles& tile) -> Builder::Tiles {
          const api::Tile column = b.apply("add", {b.cols(side), b.number(min(at[1], max(at[0], 1)) - 1)});
          return {b.apply("select", {b.apply("le", {column, b.rows(side)}), tile[0], -HUGE_VAL})};
        };
        b.store(between, {{at[0] * side, side}, {at[1] * side, side}},
                b.when(less(at[0], at[1] + 1), {b.fill(0.5, "fp32", side, side)}, mask)[0]);
      },
      4);
  b.grid({n}, [&](const Builder::Indices& row) {
    b.store(out, {row[0], {0, n}}, b.load(between, {row[0], {0, n}}));
  });
  const Problem masked(api::Chip::load("l4"), b.finish(), {{"n", 64}});
  EXPECT_TRUE(masked.estimate(masked.schedule({{"side", 32}})).fits());
  EXPECT_THAT(masked.why_not(masked.schedule({{"side", 48}})), HasSubstr("n % side == 0"));
  EXPECT_THAT(failure_of<api::Error>([&] { b.size("a, b"); }), HasSubstr("is no name"));
  b.size("n");
  EXPECT_THAT(failure_of<api::Error>([&] { b.finish(); }), HasSubstr("masked.tile:8:"));
}

}  // namespace
}  // namespace tcosim::test
