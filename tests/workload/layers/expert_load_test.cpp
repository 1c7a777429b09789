#include "tcosim/workload/layers/expert_load.hpp"

#include "helpers/job.hpp"
#include "tcosim/workload/job/workload.hpp"

namespace tcosim::test {
namespace {

using workload::ExpertLoad;
using workload::Routing;

TEST(ExpertLoad, BalancedLoadsDifferByOneToken) {
  // 50 x 2 picks over 8 experts, of which a chip has 4.
  const ExpertLoad load = workload::busiest_load({8, 2, 50, 2}, {Routing::Kind::Balanced});
  EXPECT_THAT((std::array{load.hot, load.hot_rows, load.cold, load.cold_rows}), ElementsAre(2, 13, 2, 12));
}

TEST(ExpertLoad, OneChipGetsEveryPickWhateverTheRouting) {
  for (const Routing routing : {Routing{}, {Routing::Kind::Balanced}, {Routing::Kind::PowerLaw, 1.01}}) {
    for (const std::int64_t tokens : {40, 1000, 30'000}) {
      const ExpertLoad load = workload::busiest_load({128, 8, tokens, 1}, routing);
      EXPECT_NEAR(load.rows() / (8.0 * tokens), 1, 0.08) << tokens;
      EXPECT_LE(load.active(), 128);
      EXPECT_TRUE(load.hot == 0 || load.hot_rows >= load.cold_rows);
    }
  }
}

TEST(ExpertLoad, SkewMakesTheBusiestChipBusier) {
  const auto over_mean = [](const Routing& routing) {
    return workload::busiest_load({256, 8, 4096, 32}, routing).rows() / 1024.0;
  };
  // The largest of 32 normals lies 2.07 standard deviations out.
  EXPECT_NEAR(over_mean({}), 1 + 2.07 / 32, 0.01);
  EXPECT_GT(over_mean({Routing::Kind::PowerLaw, 1.01}), 2);
}

TEST(Moe, QuantisedTokensTravelAndTheirResultsComeBackWide) {
  const workload::Job work = job("model=deepseek-v3");
  const hardware::Chip target = chip("h100-sxm5").chip;
  workload::OperatorGraph graph =
      build_graph(*work.model.transformer, {.decodes = {64}}, {.tensor = 1, .expert = 16});
  work.numerics(work.model, target).apply(graph, target);
  std::map<std::string_view, double> bytes;
  for (const workload::Operator& op : graph.operators())
    if (op.collective) bytes[op.kernel_name()] = op.collective->bytes.value;
  EXPECT_EQ(bytes["dispatch"], 64 * 7168);
  EXPECT_EQ(bytes["combine"], 64 * 7168 * 2);
}

TEST(Formats, EachChipTakesBlockScalesItsOwnWay) {
  const auto choice = [](const char* name, ElementType input, const char* format) {
    workload::OperatorGraph graph;
    graph.add(workload::linear("x", 8, 256, 256));
    workload::Numerics{.matmul_dtype = input, .weights = workload::find_weight_format({"weights", format})}
        .apply(graph, chip(name).chip);
    const workload::Operator& op = graph.operators()[0];
    return fmt::format("{} {} {} {}", op.kernel_name(), name_of(op.dtype.value_or(input)), op.size("block"),
                       op.size("promotes"));
  };
  using enum ElementType;
  EXPECT_EQ(choice("b200", Fp4, "nvfp4"), "gemm_scaled fp4 16 0");
  EXPECT_EQ(choice("b200", Fp8, "mxfp4"), "gemm_scaled fp8 32 0");
  EXPECT_EQ(choice("mi355x", Fp4, "nvfp4"), "gemm_decoding bf16 0 0");
  EXPECT_EQ(choice("trainium3", Fp6, "mxfp6"), "gemm_decoding fp8 0 0");
  EXPECT_EQ(choice("mi355x", Fp6, "mxfp6"), "gemm_scaled fp6 32 0");
  EXPECT_EQ(choice("h100-sxm5", Fp8, "fp8_block"), "gemm_scaled fp8 128 1");
  EXPECT_EQ(choice("h100-sxm5", Fp8, "mxfp8"), "gemm_decoding bf16 0 0");
  EXPECT_EQ(choice("h100-sxm5", Fp4, "mxfp4"), "gemm_decoding bf16 0 0");
  EXPECT_EQ(choice("tpu-v7x", Fp8, "fp8_block"), "gemm fp8 0 0");
}

/// TensorRT-LLM's blog on expert parallelism: DeepSeek-R1 on 32 ranks, with 1,024 routed tokens for each.
TEST(ExpertLoad, TheDefaultRoutingIsAsUnevenAsMeasured) {
  Routing routing = workload::Workload{}.routing;
  const auto busiest = [&] { return workload::busiest_load({256, 8, 4096, 32}, routing).rows() / 1024.0; };
  EXPECT_NEAR(busiest(), 2.56, 0.1);
  routing.redundant = 32;
  EXPECT_NEAR(busiest(), 1.11, 0.03);
  routing = {};
  EXPECT_NEAR(busiest(), 1.06, 0.01);
}

TEST(ExpertLoad, NoBalancerSplitsAnExpertThatHasOneCopy) {
  const auto busiest = [](std::int64_t redundant) {
    return workload::busiest_load({256, 8, 4096, 256}, {.skew = 1.35, .redundant = redundant}).rows() / 128.0;
  };
  EXPECT_GT(busiest(0), 5);
  EXPECT_LT(busiest(256), 1.5);
}

}  // namespace
}  // namespace tcosim::test
