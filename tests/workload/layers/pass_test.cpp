#include "helpers/job.hpp"
#include "tcosim/workload/graph/backward.hpp"

namespace tcosim::test {
namespace {

workload::OperatorGraph graph(const std::string& model, const workload::Pass& pass,
                              const workload::Mesh& plan = {}) {
  return workload::build_graph(*job("model=" + model).model.transformer, pass, plan);
}

workload::Operator named(const workload::OperatorGraph& of, const std::string& name) {
  const auto found = std::ranges::find(of.operators(), name, &workload::Operator::name);
  EXPECT_NE(found, of.operators().end()) << name;
  return found == of.operators().end() ? workload::Operator{} : *found;
}

TEST(Graph, ResultsLiveUntilTheirLastReader) {
  workload::OperatorGraph chain;
  const auto first = chain.add({.result = {{100}}});
  const auto second = chain.add({.result = {{10}}}, {first});
  const auto third = chain.add({.result = {{20}}}, {second});
  chain.add({.result = {{5}}}, {third, first, workload::OperatorGraph::outside});
  EXPECT_EQ(chain.peak_live_elements(), 130);
}

TEST(Pass, ATokenMultipliesEachMatrixOnce) {
  // All but the input table and the norms, and one position in each layer's attention.
  EXPECT_EQ(graph("llama-3-8b", {.decodes = {1}}).macs(),
            8'030'261'248 - 128'256 * 4096 - 65 * 4096 + 32 * 2 * 4096);
  EXPECT_EQ(graph("mistral-7b-v0.1", {.decodes = {1, 1, 30'000}}).macs() -
                graph("mistral-7b-v0.1", {.decodes = {1}}).macs(),
            2.0 * 32 * 32 * 128 * 4095);
  // 246.4 GFLOP at a length of 384, and the pooler.
  EXPECT_NEAR(graph("bert-large", {.prefills = {1, 384, 384}}).macs(), 123.2e9, 0.05e9);
}

TEST(Pass, TheKernelsDoTheGraphsWork) {
  const hardware::Machine target = machine("h100-sxm5");
  const system::GraphRunner runner(target, {nullptr, {}});
  for (const char* model : {"mistral-7b-v0.1", "deepseek-v3"}) {
    const workload::OperatorGraph mixed =
        graph(model, {.prefills = {1, 8000, 8000}, .decodes = {7, 1, 5000}}, {8, 8});
    for (const workload::Operator& op : mixed.operators()) {
      if (op.collective) continue;
      // Tiles on the edges of a mask are multiplied whole: up to 256 keys more for each 3,000 or so seen.
      const double slack = op.kernel_name() == "attention_prefill" ? 256.0 / 3000 : 1e-9;
      EXPECT_NEAR(time_alone(runner, op).activity.macs, op.macs, slack * op.macs) << op.name;
    }
  }
}

TEST(Pass, SplittingMatricesSplitsTheWorkAndAddsTwoSumsALayer) {
  const workload::Pass pass{.prefills = {1, 512, 512}};
  const workload::OperatorGraph split = graph("llama-3.1-70b", pass, {8});
  EXPECT_DOUBLE_EQ(split.macs() * 8, graph("llama-3.1-70b", pass).macs());
  for (const char* name : {"attention_all_reduce", "mlp_all_reduce"}) {
    const workload::Operator sum = named(split, name);
    EXPECT_EQ(sum.count, 80);
    EXPECT_EQ(sum.collective.value_or(engine::Collective{}).bytes.value, 512 * 8192);
  }
}

TEST(Pass, ALargeBatchReadsNearlyAllExperts) {
  const auto read = [](std::int64_t tokens) {
    const workload::Operator down = named(graph("mixtral-8x7b", {.decodes = {tokens}}), "expert_down");
    return down.size("batch") + down.size("hot");
  };
  EXPECT_EQ(read(1), 2);
  // 8 x (1 - 0.75^4) = 5.47
  EXPECT_EQ(read(4), 5);
  EXPECT_EQ(read(64), 8);
}

TEST(Pass, TokensTravelOnlyBetweenGroups) {
  const auto exchanges = [](const workload::Mesh& plan) {
    const workload::OperatorGraph mixture = graph("qwen3-235b-a22b", {.decodes = {64}}, plan);
    return std::ranges::count(mixture.operators(), "dispatch", &workload::Operator::kernel_name);
  };
  EXPECT_EQ(exchanges({8, 8}), 0);
  EXPECT_EQ(exchanges({2, 8}), 1);
  // Four groups send their tokens, so each expert gets four times as many.
  const auto rows = [](const workload::Mesh& plan) {
    return named(graph("qwen3-235b-a22b", {.decodes = {16'000}}, plan), "expert_down").macs /
           (16 * 1536 * 4096);
  };
  EXPECT_THAT(rows({8, 8}), between(1000, 1020));
  EXPECT_THAT(rows({2, 8}), between(4000, 4040));
}

TEST(Pass, TheBackwardPassMultipliesTwiceAsMuch) {
  for (const workload::OperatorGraph& forward :
       {graph("gpt-3",
              {.prefills = {1, 2048, 2048}, .predictions = 2048, .fuses_attention = false, .trains = true}),
        job("model=resnet-50").model.network(4).or_throw()})
    EXPECT_DOUBLE_EQ(workload::backward_of(forward).macs(), 2 * forward.macs());
}

TEST(Formats, AreSizedWithTheirScales) {
  const auto mebibytes = [](const char* name, bool padded = false) {
    return workload::Numerics{.weights = workload::find_weight_format({"weights", name}),
                              .pads_weights = padded}
               .weight_bytes(workload::linear("x", 1, 4096, 4096))
               .value /
           0x1p20;
  };
  for (const auto& [name, size] : {std::pair{"fp32", 64.0},
                                   {"bf16", 32},
                                   {"int8", 16},
                                   {"int4", 8},
                                   {"nvfp4", 9},
                                   {"mxfp4", 8.5},
                                   {"q4_k", 9},
                                   {"q6_k", 13.125}})
    EXPECT_EQ(mebibytes(name), size) << name;
  EXPECT_EQ(mebibytes("q4_0", true), 17);
}

TEST(Formats, DecodingMovesTheFormatsOwnBytes) {
  const hardware::Machine target = machine("l40s");
  const system::GraphRunner runner(target, {nullptr, {}});
  for (const workload::WeightFormat& format : workload::weight_formats()) {
    if (format.bits > 8) continue;
    workload::OperatorGraph one;
    one.add(workload::linear("x", 1, 8192, 8192));
    const double moved =
        runner.time(one, {.weights = format}, system::Keep::Nothing).or_throw()[0].activity.dram.value;
    // Scales are grouped by powers of two, which shows only in the narrowest formats.
    EXPECT_NEAR(moved / (8192.0 * 8192 * format.bytes_each()), 1, format.bits > 2 ? 0.04 : 0.16)
        << format.name;
  }
}

TEST(Formats, TablesAndPlanesCostInstructions) {
  const hardware::Machine target = machine("tpu-v5e");
  const system::GraphRunner runner(target, {nullptr, {}});
  const auto timed = [&](const char* name, bool padded = false) {
    workload::OperatorGraph one;
    one.add(workload::linear("x", 8, 8192, 8192));
    return runner
        .time(one, {.weights = workload::find_weight_format({"weights", name}), .pads_weights = padded},
              system::Keep::Nothing)
        .or_throw()[0];
  };
  EXPECT_GT(timed("iq4_nl").each.times[0], timed("q4_0").each.times[0] * 1.2);
  EXPECT_GT(timed("q5_0").activity.lane_ops, timed("q5_0", true).activity.lane_ops * 1.5);
  EXPECT_LT(timed("q5_0").activity.dram, timed("q5_0", true).activity.dram * 0.75);
}

TEST(Formats, AChipWithoutATypeDecodesOrEmulatesOrRefuses) {
  const auto kernel = [](const std::string& name) {
    const Deployed run(name, "model=llama-3.2-1b,dtype=fp8,batch=1,chips=1");
    const std::vector<system::OperatorRun> operators = run->explain();
    return std::string(std::ranges::find(operators, "decode.down", [](const system::OperatorRun& each) {
                         return each.timed.op.name;
                       })->timed.op.kernel_name());
  };
  EXPECT_EQ(kernel("h100-sxm5"), "gemm");
  EXPECT_EQ(kernel("a100-sxm4-80gb"), "gemm_decoding");
  const std::string sizes = "m=512,n=512,k=512";
  const hardware::Machine emulating = machine("tpu-v5e");
  EXPECT_NEAR(map_kernel(engine::catalogue_kernel("gemm"), emulating, sizes, "", {ElementType::Fp64})
                      .estimate.activity.lane_ops /
                  (512.0 * 512 * 512),
              25, 0.1);
  EXPECT_THAT(failure_of<InfeasibleError>([&] {
                map_kernel(engine::catalogue_kernel("gemm"), machine("tpu-v1"), sizes, "",
                           {ElementType::Fp64});
              }),
              HasSubstr("no fp64"));
}

TEST(Formats, EachElementTypeHasAPlainOne) {
  for (const ElementType type : values_of<ElementType>()) {
    EXPECT_EQ(workload::plain_format(type).name, name_of(type));
  }
}

}  // namespace
}  // namespace tcosim::test
