#include "tcosim/workload/import/network_yaml.hpp"

#include "helpers/graphs.hpp"

namespace tcosim::test {
namespace {

constexpr const char* two_layers = R"(axes: {width: 64}
operators:
  - {name: up, kernel: gemm, sizes: {m: batch, k: width, n: 4 * width, with_bias: 1}}
  - {name: relu, kernel: elementwise, sizes: {m: batch, n: 4 * width, inputs: 1, activation: 1}}
  - {name: down, kernel: gemm, count: 2, sizes: {m: batch, k: 4 * width, n: width}}
)";

workload::Model parse(const SourceFile& file, const std::string& arguments = "") {
  workload::Axes axes(settings(arguments));
  return workload::parse_network(file, axes);
}

TEST(NetworkYaml, SizesFollowTheAxesAndTheGraphIsFused) {
  const workload::OperatorGraph graph = parse({"m.yaml", two_layers}, "width=10").network(3).or_throw();
  EXPECT_THAT(kernels_of(graph), ElementsAre("gemm", "gemm"));
  EXPECT_EQ(graph.macs(), 3 * 3 * 400);
  EXPECT_EQ(graph.parameters(), 3 * 400 + 40);
  EXPECT_EQ(graph.operators()[1].weight, "b");
  expect_runs(graph);
}

TEST(NetworkYaml, AFileThatIgnoresTheBatchIsOneSample) {
  const workload::Model model =
      parse({"m.yaml", "operators: [{name: a, kernel: gemm, sizes: {m: 2, n: 3, k: 5}}]"});
  EXPECT_THAT(model.assumptions, testing::Contains(HasSubstr("one sample")));
  EXPECT_EQ(model.network(7).or_throw().operators().at(0).size("m"), 14);
}

TEST(NetworkYaml, EveryKindOfAttentionHasItsMacs) {
  const auto macs = [](const std::string& call) {
    return parse({"m.yaml", "operators: [{name: a, " + call + "}]"}).network(1).or_throw().macs();
  };
  EXPECT_EQ(macs("kernel: attention_latent, sizes: {heads: 4, kv_length: 10, rank: 32, rotary: 8}"),
            4 * 10 * (2 * 32 + 8));
  EXPECT_EQ(macs("kernel: attention_linear, sizes: {length: 10, key_dim: 8, value_dim: 16}"),
            2 * 10 * 8 * 16);
}

TEST(NetworkYaml, TheManualsExampleCountsAUsersKernel) {
  const std::string page = read_file(std::filesystem::path(TCOSIM_SOURCE_DIR) / "docs/networks.md").text;
  const std::size_t start = page.find("```yaml") + 7;
  const TempFolder folder;
  folder.write("fused_mlp.tile", fused_mlp);
  const workload::OperatorGraph graph =
      parse(read_file(folder.write("m.yaml", page.substr(start, page.find("```", start) - start))))
          .network(2)
          .or_throw();
  const workload::Operator& op = graph.operators().at(2);
  EXPECT_NE(op.kernel, nullptr);
  EXPECT_EQ(op.macs, 2 * 2 * 128 * 256 * 1024);
  EXPECT_EQ(op.parameters(), 2 * 256 * 1024);
  EXPECT_THAT(op.reads, ElementsAre("x"));
}

TEST(NetworkYaml, MistakesHaveAPlaceAndACause) {
  const auto failure = [](const std::string& from, const std::string& to) {
    return failure_of([&] { parse({"m.yaml", replaced(two_layers, from, to)}); });
  };
  EXPECT_THAT(failure("k: width", "k: widht"), AllOf(HasSubstr("m.yaml:3:"), HasSubstr("'widht'")));
  EXPECT_THAT(failure("k: width, ", ""),
              AllOf(HasSubstr("m.yaml:3:"), HasSubstr("a value for k"), Not(HasSubstr("--arg"))));
  EXPECT_THAT(failure("kernel: gemm", "kernel: gem"), AllOf(HasSubstr("m.yaml:3:"), HasSubstr("'gemm'")));
  EXPECT_THAT(failure("activation: 1", "activation: 9"), HasSubstr("m.yaml:4:"));
  EXPECT_THAT(failure("name: down", "name: up"), AllOf(HasSubstr("m.yaml:5:"), HasSubstr("taken")));
  EXPECT_THAT(failure("count: 2", "inputs: [down]"), HasSubstr("no earlier operator"));
  EXPECT_THAT(failure("count: 2", "inputs: [up, relu]"), HasSubstr("reads only 1"));
  EXPECT_THAT(failure("count: 2", "weights: [c]"), HasSubstr("m.yaml:5:"));
  EXPECT_THAT(failure("count: 2", "count: 0"), HasSubstr("m.yaml:5:"));
  EXPECT_THAT(failure("width: 64", "width: "), HasSubstr("--arg width="));
  EXPECT_THAT(failure("width: 64", "width: 9999999999"), HasSubstr("limit"));
}

TEST(NetworkYaml, BuiltInModels) {
  const auto built_in = [](const char* name) {
    return parse(open_source(CatalogueKind::Model, {name})).network(1).or_throw();
  };
  EXPECT_EQ(built_in("resnet-50").macs(), 4'089'184'256);
  EXPECT_EQ(built_in("resnet-50").parameters(), 25'557'032);
  EXPECT_EQ(built_in("lstm").macs(), 4.0 * 64 * 8 * 1024 * 1024);
  EXPECT_NEAR(built_in("dlrm").macs(), 2.4e6, 0.1e6);
  EXPECT_LT(2.0 * built_in("dlrm").parameters(), 70e9);
  for (const char* name : {"resnet-50", "lstm", "dlrm"}) expect_runs(built_in(name));
}

}  // namespace
}  // namespace tcosim::test
