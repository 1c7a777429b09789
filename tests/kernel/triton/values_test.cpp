#include "kernel/triton/values.hpp"

#include "tcosim/kernel/blocked/text.hpp"

namespace tcosim::test {
namespace {

TEST(TritonValues, MaskedMatmulInGroupedOrderWithAnEpilogue) {
  // Three rows of tiles make one full band and one short one.
  const Matrix a = noise(37, 21, 1);
  const Matrix b = noise(21, 45, 2);
  const Matrix bias = noise(1, 45, 3);
  const Matrix sum = a.lazyProduct(b) + bias.replicate(37, 1);
  EXPECT_THAT(run_ttir("grouped_matmul", "M=37,N=45,K=21,grid_x=6",
                       {{"a", flat(a)}, {"b", flat(b)}, {"bias", flat(bias)}})["c"],
              is_near(sum.cwiseMax(sum / 2)));
}

TEST(TritonValues, AStrideOfOneTellsWhichAxisIsInnermost) {
  const Matrix a = noise(21, 37, 1);
  const Matrix b = noise(21, 45, 2);
  const Matrix sum = a.transpose().lazyProduct(b);
  EXPECT_THAT(run_ttir("grouped_matmul", "M=37,N=45,K=21,a_m=1,a_k=37,grid_x=6",
                       {{"a", flat(a)}, {"b", flat(b)}, {"bias", std::vector<double>(45)}})["c"],
              is_near(sum.cwiseMax(sum / 2)));
}

TEST(TritonValues, SizesAndStridesOfOneAreBuiltIn) {
  const Matrix a = noise(1, 21, 1);
  const Matrix b = noise(21, 1, 2);
  const Matrix sum = a.lazyProduct(b);
  EXPECT_THAT(run_ttir("grouped_matmul", "M=1,N=1,K=21,a_m=21,a_k=1,b_k=1,b_n=1,c_m=1,c_n=1",
                       {{"a", flat(a)}, {"b", flat(b)}, {"bias", {0}}})["c"],
              is_near(sum.cwiseMax(sum / 2)));
}

TEST(TritonValues, DescriptorsAndBlockPointers) {
  const Matrix a = noise(37, 21, 4);
  const Matrix b = noise(45, 21, 5);
  const TensorValues inputs{{"a", flat(a)}, {"b", flat(b)}};
  const Matrix product = a.lazyProduct(b.transpose());
  EXPECT_THAT(run_ttir("persistent_matmul", "M=37,N=45,K=21,grid_x=4", inputs)["c"], is_near(product));
  EXPECT_THAT(run_ttir("block_matmul", "M=37,N=45,K=21,grid_x=3,grid_y=2", inputs)["c"], is_near(product));
  EXPECT_THAT(run_ttir("host_descriptors", "x_0=37,x_1=21,y_4=37,y_5=21,grid_x=3", {{"x", flat(a)}})["y"],
              is_near(2 * a));
}

TEST(TritonValues, CausalAttention) {
  constexpr Eigen::Index length = 41;
  const Matrix q = noise(2 * length, 16, 6);
  const Matrix k = noise(2 * length, 16, 7);
  const Matrix v = noise(2 * length, 16, 8);
  Matrix expected(2 * length, 16);
  for (const Eigen::Index head : {Eigen::Index{0}, length}) {
    Matrix scores = 0.3 * q.middleRows(head, length).lazyProduct(k.middleRows(head, length).transpose());
    scores.triangularView<Eigen::StrictlyUpper>().setConstant(-500);
    expected.middleRows(head, length) = softmax_of(scores).lazyProduct(v.middleRows(head, length));
  }
  EXPECT_THAT(run_ttir("causal_attention", "length=41,scale=0.3,grid_x=2,grid_y=2",
                       {{"q", flat(q)}, {"k", flat(k)}, {"v", flat(v)}})["out"],
              is_near(expected, 1e-3));
}

TEST(TritonValues, SoftmaxFillsMaskedElementsWithMinusInfinity) {
  const Matrix x = noise(6, 19, 9);
  EXPECT_THAT(run_ttir("softmax", "pitch=24,height=6,width=19,grid_x=3", {{"x", flat(x)}})["y"],
              is_near(softmax_of(x)));
}

TEST(TritonValues, LayerNorm) {
  const Matrix x = noise(3, 37, 10);
  const Matrix gain = noise(1, 37, 11);
  const Matrix means = x.rowwise().mean();
  Matrix y = x - means.replicate(1, 37);
  for (int row = 0; row < 3; ++row)
    y.row(row) = y.row(row).cwiseProduct(gain) / std::sqrt(y.row(row).squaredNorm() / 37 + 0.25);
  TensorValues out =
      run_ttir("layer_norm", "width=37,eps=0.25,grid_x=3", {{"x", flat(x)}, {"gain", flat(gain)}});
  EXPECT_THAT(out["y"], is_near(y));
  EXPECT_THAT(out["means"], is_near(means));
}

TEST(TritonValues, BranchesAnEarlyReturnAndAnUpdateInPlace) {
  const Matrix x = noise(1, 21, 12);
  const Matrix y = noise(1, 21, 13);
  const TensorValues inputs{{"x", flat(x)}, {"y", flat(y)}};
  Matrix expected = x;
  for (int i = 0; i < 21; ++i) expected(i) += i / 8 == 1 ? std::erf(y(i)) : y((i + 3) % 21);
  EXPECT_THAT(run_ttir("branches", "n=21,blocks=3,grid_x=4", inputs)["x"], is_near(expected));
  const std::vector<double> cut = run_ttir("branches", "n=21,blocks=2,grid_x=4", inputs)["x"];
  EXPECT_NEAR(cut[15], expected(15), 1e-5);
  EXPECT_EQ(cut[16], x(16));
}

TEST(TritonValues, OffsetHalvesAndInterleavedStores) {
  const Matrix x = noise(3, 16, 14);
  Matrix expected(3, 16);
  expected(Eigen::all, Eigen::seq(0, 15, 2)) = x.leftCols(8).cwiseProduct(x.rightCols(8));
  expected(Eigen::all, Eigen::seq(1, 15, 2)) = x.leftCols(8) - x.rightCols(8);
  EXPECT_THAT(run_ttir("halves", "width=8,grid_x=3", {{"x", flat(x)}})["y"], is_near(expected));
}

TEST(TritonValues, ATransposedStoreUnderATriangularMask) {
  const Matrix x = noise(8, 8, 15);
  TensorValues out = run_ttir("triangle", "", {{"x", flat(x)}});
  Matrix expected = x.transpose();
  expected.triangularView<Eigen::StrictlyLower>().setConstant(NAN);
  EXPECT_THAT(out["y"], testing::Pointwise(testing::NanSensitiveDoubleEq(), flat(expected)));
  EXPECT_THAT(out["total"], ElementsAre(x.sum()));
}

TEST(TritonValues, LoadedAddressesGather) {
  const Matrix table = noise(7, 5, 16);
  EXPECT_THAT(run_ttir("embedding", "n=5,width=5,table_rows=7,grid_x=2",
                       {{"ids", {6, 0, 3, 3, 1}}, {"table", flat(table)}})["y"],
              is_near(table(std::vector{6, 0, 3, 3, 1}, Eigen::all)));
}

TEST(TritonValues, ShiftsAndMasksOfSignedWords) {
  const std::vector<std::uint32_t> words{0x89ABCDEF, 0x76543210, 0xF0E1D2C3, 0x00000007};
  Matrix expected(16, 2);
  for (int k = 0; k < 16; ++k)
    for (int n = 0; n < 2; ++n) expected(k, n) = words[k / 8 * 2 + n] >> (k % 8 * 4) & 15;
  std::vector<double> given;
  given.reserve(words.size());
  for (const std::uint32_t word : words) given.push_back(static_cast<std::int32_t>(word));
  EXPECT_THAT(run_ttir("unpack_nibbles", "", {{"words", given}})["y"], is_near(expected));
}

TEST(TritonValues, RowsAndColumnsOfAFlatIndexAreLoadedAsRanges) {
  const Matrix x = noise(3, 32, 18);
  const Matrix bias = noise(1, 16, 19);
  std::vector<double> reached = flat(x);
  reached.resize(2 * 32 + 16);
  EXPECT_THAT(run_ttir("flat_bias", "grid_x=6", {{"x", reached}, {"bias", flat(bias)}})["y"],
              is_near(x.leftCols(16) + bias.replicate(3, 1)));
  EXPECT_THAT(kernel::print_kernel(kernel::import_triton(ttir_file("flat_bias"))),
              Not(HasSubstr("load over")));
}

TEST(TritonValues, ASuppliedTripCountKeepsMasksOfData) {
  const Matrix x = noise(2, 24, 17);
  EXPECT_THAT(run_ttir("ragged_sum", "trips=3,grid_x=2", {{"x", flat(x)}, {"lengths", {19, 5}}})["y"],
              ElementsAre(x.row(0).head(19).sum(), x.row(1).head(5).sum()));
}

}  // namespace
}  // namespace tcosim::test
