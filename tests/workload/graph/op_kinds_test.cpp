#include "helpers/graphs.hpp"

namespace tcosim::test {
namespace {

using workload::OpKind;

TEST(OpKinds, EachKernelOfTheTableIsInTheCatalogueAndHasItsSizes) {
  for (int index = 0; index < static_cast<int>(OpKind::OtherKernel); ++index) {
    const auto kind = static_cast<OpKind>(index);
    const workload::OpTraits& traits = traits_of(kind);
    EXPECT_EQ(workload::kind_of_kernel(traits.kernel), kind) << traits.kernel;
    const kernel::Signature& signature = engine::catalogue_kernel(traits.kernel).signature;
    for (const std::string_view size :
         {traits.sliced_sizes[0], traits.sliced_sizes[1], traits.summed_size, traits.output_size})
      EXPECT_TRUE(size.empty() || signature.find_symbol(size) >= 0) << traits.kernel << " " << size;
  }
  EXPECT_EQ(workload::kind_of_kernel("mad_chain"), OpKind::OtherKernel);
}

TEST(OpKinds, ShapesAndWorkFollowFromTheSizes) {
  const workload::Operator conv = workload::convolution("stem", {{"batch", 2},
                                                                 {"height", 224},
                                                                 {"width", 224},
                                                                 {"in_channels", 3},
                                                                 {"out_channels", 64},
                                                                 {"filter_h", 7},
                                                                 {"filter_w", 7},
                                                                 {"stride_h", 2},
                                                                 {"stride_w", 2},
                                                                 {"pad_h", 3},
                                                                 {"pad_w", 3},
                                                                 {"with_bias", 1}});
  EXPECT_EQ(conv.result.elements(), 2 * 112 * 112 * 64);
  EXPECT_EQ(conv.parameters(), 7 * 7 * 3 * 64 + 64);
  EXPECT_EQ(conv.macs, 2.0 * 112 * 112 * 64 * 7 * 7 * 3);

  const workload::Operator decode = workload::attention("decode", {3, 8, 2, 1, 100, 64});
  EXPECT_EQ(decode.state.role, workload::ValueRole::State);
  EXPECT_EQ(decode.state.elements(), 3 * 100 * 2 * 2 * 64);
  EXPECT_EQ(decode.macs, 2 * 3 * 8 * 100 * 64);
}

}  // namespace
}  // namespace tcosim::test
