#include "tcosim/workload/graph/fuse.hpp"

#include "helpers/graphs.hpp"
#include "tcosim/workload/graph/primitives.hpp"

namespace tcosim::test {
namespace {

using enum workload::Primitive;
using Id = workload::OperatorGraph::Id;
constexpr Id outside = workload::OperatorGraph::outside;

/// Tensors have 32 x 64 elements, unless they say otherwise.
class Fuse : public testing::Test {
 protected:
  Id step(workload::Primitive kind, std::vector<Id> inputs, std::int64_t elements = 2048) {
    return graph.add(workload::primitive("step", kind, elements), std::move(inputs));
  }
  Id with_vector(workload::Primitive kind, Id input) {
    workload::Operator op = workload::primitive("vector", kind, 2048, 1);
    op.set_parameters(64);
    return graph.add(op, {input});
  }
  Id layer(Id input) { return graph.add(workload::linear("layer", 32, 64, 64), {input}); }
  Id mean(Id input) { return graph.add(workload::reduction("mean", 32, 64, 1), {input}); }

  workload::OperatorGraph fused() const {
    workload::OperatorGraph result = workload::fuse(graph);
    EXPECT_EQ(result.macs(), graph.macs());
    EXPECT_EQ(result.parameters(), graph.parameters());
    expect_runs(result);
    return result;
  }

  workload::OperatorGraph graph;
  const Id x = step(Input, {});
};

TEST_F(Fuse, AProductTakesItsBiasASpeltGeluAndAResidual) {
  const Id first = layer(x);
  const Id sum = with_vector(Add, layer(step(Transpose, {first})));
  const Id gelu = step(Multiply, {sum, step(Add, {step(Erf, {step(Multiply, {sum})})})});
  step(Add, {first, step(View, {gelu})});
  const workload::OperatorGraph result = fused();
  ASSERT_THAT(kernels_of(result), ElementsAre("gemm", "gemm"));
  const workload::Operator& op = result.operators()[1];
  EXPECT_EQ(op.size("with_bias"), 1);
  EXPECT_EQ(op.size("activation"), 2);
  EXPECT_THAT(op.reads, ElementsAre("a", "residual"));
  EXPECT_THAT(result.inputs(1), ElementsAre(0, 0));
}

TEST_F(Fuse, AConvolutionWaitsForItsShortcut) {
  const workload::Operator conv = workload::convolution("conv", {{"height", 4},
                                                                 {"width", 8},
                                                                 {"in_channels", 64},
                                                                 {"out_channels", 64},
                                                                 {"filter_h", 1},
                                                                 {"filter_w", 1}});
  const Id main = with_vector(Affine, graph.add(conv, {x}));
  step(Relu,
       {step(Add, {main, graph.add(workload::rowwise("shortcut", workload::OpKind::Softmax, 32, 64), {x})})});
  const workload::OperatorGraph result = fused();
  ASSERT_THAT(kernels_of(result), ElementsAre("softmax", "conv"));
  EXPECT_THAT(result.inputs(1), ElementsAre(outside, 0));
}

TEST_F(Fuse, AResultThatOthersNeedIsStored) {
  const Id product = layer(x);
  step(Relu, {product});
  step(Output, {product});
  EXPECT_THAT(kernels_of(fused()), ElementsAre("gemm", "elementwise"));
}

TEST_F(Fuse, SpeltNormsBecomeKernels) {
  const auto scaled = [&](Id rows) {
    const Id root = step(Special, {step(Add, {mean(step(Square, {rows}))}, 32)}, 32);
    return with_vector(Multiply, step(Divide, {rows, root}));
  };
  scaled(with_vector(Add, scaled(step(Add, {x, mean(x)}))));
  EXPECT_THAT(kernels_of(fused()), ElementsAre("layer_norm", "rms_norm"));
}

TEST_F(Fuse, AttentionKeepsItsSquareAndSharesItsKeys) {
  const Id queries = layer(x);
  const Id keys = step(View, {graph.add(workload::linear("keys", 32, 64, 16), {x})});
  const Id scores = graph.add(workload::batched_matmul("scores", 4, 32, 32, 16),
                              {queries, step(Multiply, {step(Transpose, {keys})})});
  const Id masked = step(Add, {step(Multiply, {scores}, 4096), outside}, 4096);
  graph.add(workload::batched_matmul("mix", 4, 32, 16, 32),
            {graph.add(workload::rowwise("softmax", workload::OpKind::Softmax, 128, 32), {masked}), keys});
  const workload::OperatorGraph result = fused();
  ASSERT_THAT(kernels_of(result), ElementsAre("gemm", "gemm", "attention_prefill"));
  EXPECT_EQ(result.operators()[2].size("kv_heads"), 1);
  EXPECT_THAT(result.inputs(2), ElementsAre(0, 1, 1));
}

TEST_F(Fuse, AChainReadsEachTensorOnce) {
  const Id rows = mean(x);
  step(Transpose, {step(Multiply, {step(Sigmoid, {step(Add, {x, outside})}), step(Multiply, {x, rows})})});
  const workload::OperatorGraph result = fused();
  ASSERT_THAT(kernels_of(result), ElementsAre("reduce", "chain"));
  EXPECT_THAT(result.operators()[1].reads, ElementsAre("a", "small", "b"));
  EXPECT_EQ(result.operators()[1].size("specials"), 1);
}

TEST_F(Fuse, OperatorsThatRunUnequallyOftenStayApart) {
  workload::Operator repeated = workload::elementwise("repeated", 32, 64, 1, workload::Activation::Relu);
  repeated.count = 3;
  graph.add(repeated, {layer(x)});
  EXPECT_EQ(fused().operators().at(1).count, 3);
}

}  // namespace
}  // namespace tcosim::test
