#include "tcosim/workload/graph/sharding.hpp"

#include "helpers/graphs.hpp"
#include "helpers/job.hpp"
#include "tcosim/workload/graph/tensor_parallel.hpp"

namespace tcosim::test {
namespace {

using workload::OperatorGraph;

OperatorGraph split_over(const OperatorGraph& graph, std::int64_t chips) {
  return shard(with_tensor_axes(graph, chips), {.tensor = chips});
}

/// Up, GELU, down and a norm, on 32 rows of 64.
OperatorGraph mlp_and_norm() {
  OperatorGraph graph;
  auto last = graph.add(workload::linear("up", 32, 64, 256), {OperatorGraph::outside});
  last = graph.add(workload::elementwise("gelu", 32, 256, 1, workload::Activation::Gelu), {last});
  last = graph.add(workload::linear("down", 32, 256, 64), {last});
  graph.add(workload::rowwise("norm", workload::OpKind::RmsNorm, 32, 64), {last});
  return graph;
}

TEST(Sharding, CollectivesFollowFromWhatAValueHasAndWhatIsWanted) {
  const auto collectives = [](bool splits_sum, const workload::Sharding& wanted, std::int64_t chips) {
    OperatorGraph graph;
    const workload::Extent axis = graph.add_tensor_axis(64);
    const auto made =
        graph.add(splits_sum ? workload::linear("x", 8, axis, 64) : workload::linear("x", 8, 64, axis));
    graph.add(reshard("x", {8, 64}, wanted), {made});
    return kernels_of(shard(graph, {.tensor = chips}));
  };
  const auto sliced = workload::Sharding::split_along(workload::MeshAxis::Tensor);
  EXPECT_THAT(collectives(true, {}, 4), ElementsAre("gemm", "all_reduce"));
  EXPECT_THAT(collectives(true, sliced, 4), ElementsAre("gemm", "reduce_scatter"));
  EXPECT_THAT(collectives(false, {}, 4), ElementsAre("gemm", "all_gather"));
  EXPECT_THAT(collectives(false, sliced, 4), ElementsAre("gemm"));
  EXPECT_THAT(collectives(true, {}, 1), ElementsAre("gemm"));
}

TEST(Sharding, ExpertsAreKnownByTheirShardingNotByTheirNames) {
  const OperatorGraph graph =
      build_graph(*job("model=mixtral-8x7b").model.transformer, {.decodes = {4}}, {.tensor = 1, .expert = 4});
  std::int64_t dealt = 0;
  for (const workload::Operator& op : graph.operators())
    if (op.weights.sharding.is_split[workload::MeshAxis::Expert]) dealt += op.count * op.parameters();
  // Two of each layer's eight experts.
  EXPECT_EQ(dealt, 32LL * 2 * 3 * 4096 * 14'336);
}

TEST(TensorParallel, AnMlpIsSplitAsMegatronSplitsIt) {
  const OperatorGraph own = split_over(mlp_and_norm(), 4);
  ASSERT_THAT(kernels_of(own), ElementsAre("gemm", "elementwise", "gemm", "all_reduce", "rms_norm"));
  EXPECT_EQ(own.operators()[0].size("n"), 64);
  EXPECT_EQ(own.operators()[1].size("n"), 64);
  EXPECT_EQ(own.operators()[2].size("k"), 64);
  EXPECT_EQ(own.operators()[3].collective.value_or(engine::Collective{}).bytes.value, 32 * 64);
  EXPECT_EQ(own.macs(), 2 * 32 * 64 * 64);
  EXPECT_EQ(own.parameters(), 2 * 64 * 64 + 64);
}

TEST(TensorParallel, TheBusiestChipCountsWhereASideDoesNotDivide) {
  EXPECT_EQ(split_over(mlp_and_norm(), 3).operators()[0].size("n"), 86);
}

TEST(TensorParallel, AResultWiderThanItsInputIsGatheredNotSummed) {
  OperatorGraph graph;
  graph.add(workload::linear("wider", 32, 128, 512),
            {graph.add(workload::linear("first", 32, 64, 128), {OperatorGraph::outside})});
  EXPECT_THAT(kernels_of(split_over(graph, 2)), ElementsAre("gemm", "all_gather", "gemm", "all_gather"));
}

TEST(TensorParallel, ANetworksWeightsAndWorkAreSharedOut) {
  const OperatorGraph whole = job("model=resnet-50").model.network(2).or_throw();
  const OperatorGraph own = split_over(whole, 4);
  EXPECT_DOUBLE_EQ(own.macs() * 4, whole.macs());
  EXPECT_NEAR(own.parameters() * 4.0 / whole.parameters(), 1, 0.01);
}

TEST(TensorParallel, ANetworkThatIsBoundByItsWeightsAnswersSooner) {
  const TempFolder folder;
  const std::string file = folder.write("wide.yaml", R"(
operators:
  - {name: up, kernel: gemm, sizes: {m: batch, n: 32768, k: 16384}}
  - {name: down, kernel: gemm, sizes: {m: batch, n: 16384, k: 32768}}
)");
  const auto latency = [&](int chips) {
    return Deployed("h100-sxm5", fmt::format("model={},batch=1,tensor_parallel={}", file, chips))->time.value;
  };
  // Each chip reads a quarter of 2 GiB, and one all-reduce of 32 KiB follows.
  EXPECT_THAT(latency(1) / latency(4), between(3.3, 4));
}

TEST(TensorParallel, EachOfLikeLayersExchangesItsResult) {
  for (const auto repeats : {&workload::Operator::count, &workload::Operator::steps}) {
    OperatorGraph graph;
    workload::Operator layer = workload::linear("layer", 1, 64, 64);
    layer.*repeats = 24;
    graph.add(workload::linear("head", 1, 64, 8), {graph.add(layer, {OperatorGraph::outside})});
    const OperatorGraph own = split_over(graph, 4);
    ASSERT_THAT(kernels_of(own), ElementsAre("gemm", "all_gather", "gemm", "all_gather"));
    EXPECT_EQ(own.operators()[1].calls(), 24);
  }
}

TEST(TensorParallel, APinThatSplitsNothingIsRefused) {
  const TempFolder folder;
  const std::string file =
      folder.write("norm.yaml", "operators: [{name: x, kernel: rms_norm, sizes: {m: batch, n: 64}}]");
  EXPECT_THAT(failure_of([&] { Deployed("l4", "batch=1,tensor_parallel=2,model=" + file); }),
              HasSubstr("has no matmul"));
}

}  // namespace
}  // namespace tcosim::test
