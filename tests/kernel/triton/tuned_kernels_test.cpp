#include <algorithm>
#include <bit>

#include "kernel/triton/values.hpp"

namespace tcosim::test {
namespace {

using Numbers = std::vector<double>;

Matrix attention_of(const Matrix& q, const Matrix& k, const Matrix& v) {
  return softmax_of(q.lazyProduct(k.transpose())).lazyProduct(v);
}

double inverse_erf(double value) {
  double x = -4;
  for (int bit = 2; bit > -30; --bit)
    if (std::erf(x + std::ldexp(1, bit)) <= value) x += std::ldexp(1, bit);
  return x;
}

TEST(TritonKernels, FusedMoeGathersTokensAndScattersTheirResults) {
  // 11 tokens take 2 of 3 experts each. Each expert's block is padded with 22, and a last block is unused.
  constexpr int routed = 22;
  const Matrix a = noise(11, 21, 1);
  const Matrix b = noise(3 * 20, 21, 2);
  const Matrix weights = noise(1, routed, 3);
  const Numbers experts{2, 0, 1, 0};
  Numbers tokens(64, routed);
  Matrix expected(routed, 20);
  for (int slot = 0; slot < routed; ++slot) {
    const int block = slot % 3;
    tokens[block * 16 + slot / 3] = slot;
    expected.row(slot) = weights(slot) * a.row(slot / 2).lazyProduct(
                                             b.middleRows(20 * std::lround(experts[block]), 20).transpose());
  }
  tokens[48] = 0;
  EXPECT_THAT(
      run_ttir("fused_moe", "N=20,K=21,routed=22,grid_x=8,a_rows=11,b_rows=3,c_rows=22,weights_rows=22",
               {{"a", flat(a)},
                {"b", flat(b)},
                {"weights", flat(weights)},
                {"tokens", tokens},
                {"experts", experts},
                {"padded", {48}}})["c"],
      is_near(expected));
}

TEST(TritonKernels, GroupedGemmFollowsLoadedPointersAndStrides) {
  // Both products have four tiles, two for each program, and two steps.
  const std::array a{noise(32, 32, 1), noise(16, 32, 2)};
  const std::array b{noise(32, 32, 3), noise(32, 64, 4)};
  const auto both = [](const Matrix& first, const Matrix& second) {
    Numbers all = flat(first);
    std::ranges::copy(flat(second), std::back_inserter(all));
    return all;
  };
  EXPECT_EQ(run_ttir("grouped_gemm",
                     "groups=2,trips=2,trips_2=2,grid_x=2,a_8_rows=1536,b_10_rows=3072,c_12_rows=2048",
                     {{"addresses", {0, 0, 0, 2048, 2048, 4096}},
                      {"sizes", {32, 32, 32, 16, 64, 32}},
                      {"a_8", both(a[0], a[1])},
                      {"b_10", both(b[0], b[1])}})["c_12"],
            both(a[0].lazyProduct(b[0]), a[1].lazyProduct(b[1])));
}

TEST(TritonKernels, PagedAttentionReadsEachSequencesPages) {
  const Matrix q = noise(32, 16, 1);
  const Matrix k = noise(48, 16, 2);
  const Matrix v = noise(48, 16, 3);
  const Numbers pages{7, 2, 9, 0, 11, 4, 0, 0, 5, 3, 10, 0, 0, 0, 0, 0};
  const std::array lengths{22, 9};
  Matrix expected(32, 16);
  for (Eigen::Index sequence = 0; sequence < 2; ++sequence) {
    std::vector<long> slots(lengths[sequence]);
    for (int n = 0; n < lengths[sequence]; ++n)
      slots[n] = std::lround(pages[sequence * 8 + n / 4]) * 4 + n % 4;
    expected.middleRows(sequence * 16, 16) =
        attention_of(q.middleRows(sequence * 16, 16), k(slots, Eigen::all), v(slots, Eigen::all));
  }
  EXPECT_THAT(
      run_ttir(
          "paged_attention", "trips=2,grid_x=2,k_rows=12,v_rows=12",
          {{"q", flat(q)}, {"k", flat(k)}, {"v", flat(v)}, {"pages", pages}, {"lengths", {22, 9}}})["out"],
      is_near(expected, 1e-3));
}

TEST(TritonKernels, VariableLengthAttentionKeepsSequencesApart) {
  const Matrix q = noise(34, 16, 1);
  const Matrix k = noise(34, 16, 2);
  const Matrix v = noise(34, 16, 3);
  Matrix expected(34, 16);
  expected << attention_of(q.topRows(7), k.topRows(7), v.topRows(7)),
      attention_of(q.bottomRows(27), k.bottomRows(27), v.bottomRows(27));
  EXPECT_THAT(
      run_ttir("varlen_attention", "trips=2,grid_x=2,grid_y=2,q_rows=34,k_rows=34,v_rows=34,out_rows=34",
               {{"q", flat(q)}, {"k", flat(k)}, {"v", flat(v)}, {"starts", {0, 7, 34}}})["out"],
      is_near(expected, 1e-3));
}

TEST(TritonKernels, SplitKAddsItsPartsAtomically) {
  const Matrix a = noise(21, 70, 1);
  const Matrix b = noise(70, 19, 2);
  const Matrix c = noise(21, 19, 3);
  EXPECT_THAT(run_ttir("split_k", "M=21,N=19,K=70,grid_x=2,grid_y=2,grid_z=3",
                       {{"a", flat(a)}, {"b", flat(b)}, {"c", flat(c)}})["c"],
              is_near(c + a.lazyProduct(b)));
}

TEST(TritonKernels, ALockAndTicketsOrderTheUpdatesOfPrograms) {
  const Matrix x = noise(3, 8, 1);
  TensorValues out = run_ttir("locked_sum", "grid_x=3",
                              {{"x", flat(x)}, {"sums", Numbers(8, 99)}, {"lock", {0, 0}}, {"largest", {6}}});
  EXPECT_THAT(out["sums"], is_near(x.colwise().sum()));
  EXPECT_THAT(out["tickets"], ElementsAre(0, 1, 2));
  EXPECT_THAT(out["lock"], ElementsAre(0, 3));
  EXPECT_THAT(out["largest"], ElementsAre(7));
}

TEST(TritonKernels, ScansKeepTheOrderOfACombinerThatDoesNotCommute) {
  const Matrix a = noise(16, 4, 1);
  const Matrix x = noise(16, 4, 2);
  Matrix forward = x;
  Matrix backward = x;
  Matrix sums = x;
  for (int row = 1; row < 16; ++row) {
    forward.row(row) += a.row(row).cwiseProduct(forward.row(row - 1));
    sums.row(row) += sums.row(row - 1);
  }
  for (int col = 3; col-- > 0;) backward.col(col) += a.col(col).cwiseProduct(backward.col(col + 1));
  TensorValues out = run_ttir("scans", "", {{"a", flat(a)}, {"x", flat(x)}});
  EXPECT_THAT(out["forward"], is_near(forward));
  EXPECT_THAT(out["backward"], is_near(backward));
  EXPECT_THAT(out["sums"], is_near(sums));
}

TEST(TritonKernels, ArgmaxSortGatherAndHistogram) {
  const Matrix x = noise(4, 8, 1);
  Matrix ordered = x;
  Matrix picked(4, 8);
  Numbers places;
  Numbers counts(4);
  for (int row = 0; row < 4; ++row) {
    places.push_back(
        static_cast<double>(std::max_element(x.row(row).begin(), x.row(row).end()) - x.row(row).begin()));
    std::sort(ordered.row(row).begin(), ordered.row(row).end());
    for (int col = 0; col < 8; ++col) {
      const long bin = std::lround(8 * x(row, col)) & 3;
      picked(row, col) = x(bin, col);
      ++counts[bin];
    }
  }
  TensorValues out = run_ttir("orders", "", {{"x", flat(x)}});
  EXPECT_EQ(out["places"], places);
  EXPECT_EQ(out["ordered"], flat(ordered));
  EXPECT_EQ(out["picked"], flat(picked));
  EXPECT_EQ(out["counts"], counts);
}

TEST(TritonKernels, FourBitWeightsAreInterleavedAndTheResultIsSplit) {
  const Matrix a = noise(16, 32, 1);
  const Matrix scales = noise(2, 32, 2);
  std::mt19937 random(3);
  Numbers words;
  Matrix weights(32, 32);
  for (int word = 0; word < 32 * 4; ++word) {
    const auto bits = static_cast<std::uint32_t>(random());
    words.push_back(static_cast<std::int32_t>(bits));
    // AWQ's order of the eight fields of a word.
    int col = word % 4 * 8;
    for (const int field : {0, 4, 1, 5, 2, 6, 3, 7}) {
      weights(word / 4, col) = (static_cast<double>(bits >> 4 * field & 15) - 8) * scales(word / 64, col);
      ++col;
    }
  }
  EXPECT_THAT(
      run_ttir("four_bit_gemm", "K=32", {{"a", flat(a)}, {"words", words}, {"scales", flat(scales)}})["c"],
      is_near(a.lazyProduct(weights)));
}

TEST(TritonKernels, ScaledProductOfFp8AndPackedFp4) {
  // The eight sizes of E2M1, from the OCP's specification of MX formats.
  constexpr std::array sizes{0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0};
  const Matrix a = noise(32, 128, 1);
  std::mt19937 random(2);
  const auto bytes = [&](int count, unsigned least, unsigned range) {
    Numbers made(count);
    for (double& byte : made) byte = static_cast<double>(least + random() % range);
    return made;
  };
  const Numbers b = bytes(32 * 64, 0, 256);
  const Numbers a_scales = bytes(32 * 4, 125, 5);
  const Numbers b_scales = bytes(32 * 4, 125, 5);
  Matrix left(32, 128);
  Matrix right(32, 128);
  for (int i = 0; i < left.size(); ++i) {
    const long code = std::lround(b[i / 2]) >> (i % 2 * 4);
    left.data()[i] = a.data()[i] * std::exp2(a_scales[i / 32] - 127);
    right.data()[i] = ((code & 8) != 0 ? -1 : 1) * sizes[code & 7] * std::exp2(b_scales[i / 32] - 127);
  }
  EXPECT_THAT(run_ttir("scaled_gemm", "K=128",
                       {{"a", flat(a)}, {"b", b}, {"a_scales", a_scales}, {"b_scales", b_scales}})["c"],
              is_near(left.lazyProduct(right.transpose())));
}

TEST(TritonKernels, ABatchOfProductsInThreeTf32PassesHasThePrecisionOfFp32) {
  // One pass of tf32 would be a thousand times further off.
  const Matrix a = noise(32, 16, 1) / 3;
  const Matrix b = noise(32, 16, 2) / 7;
  Matrix product(32, 16);
  product << a.topRows(16).lazyProduct(b.topRows(16)), a.bottomRows(16).lazyProduct(b.bottomRows(16));
  Matrix middles(2, 16);
  middles << product.topRows(16).colwise().sum(), product.bottomRows(16).colwise().sum();
  TensorValues out = run_ttir("batched", "", {{"a", flat(a)}, {"b", flat(b)}});
  EXPECT_THAT(out["c"], is_near(product, 2e-7));
  EXPECT_THAT(out["middles"], is_near(middles, 1e-6));
}

TEST(TritonKernels, CrossEntropyWritesItsGradientInPlace) {
  const Matrix x = noise(3, 13, 1);
  const Matrix shares = softmax_of(x);
  Matrix gradient = shares;
  gradient(0, 11) -= 1;
  gradient.row(1) = x.row(1);
  gradient(2, 4) -= 1;
  TensorValues out =
      run_ttir("cross_entropy", "width=13,grid_x=3", {{"x", flat(x)}, {"labels", {11, -100, 4}}});
  EXPECT_THAT(out["x"], is_near(gradient));
  EXPECT_THAT(out["losses"],
              is_near(Eigen::RowVector3d(-std::log(shares(0, 11)), 0, -std::log(shares(2, 4)))));
}

TEST(TritonKernels, RandomNumbersAreThoseOfPhilox) {
  // Random123's known answer for Philox 4x32-10 with a counter and a key of zeros.
  TensorValues out = run_ttir("random_bits", "seed=0", {});
  std::vector<std::uint32_t> words;
  for (const double word : std::span(out["words"]).first(4))
    words.push_back(static_cast<std::uint32_t>(std::llround(word)));
  EXPECT_THAT(words, ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_NEAR(out["shares"][0], 0x6627e8d5 / 0x1p31, 1e-6);
  EXPECT_THAT(run_ttir("random_bits", "seed=12345", {})["shares"],
              AllOf(testing::Each(AllOf(testing::Ge(0), testing::Lt(1))), testing::Ne(out["shares"])));
}

TEST(TritonKernels, FunctionsAChoiceOfPointersACallAndACountedWhile) {
  // The bounds of `i ^ 3` are not tight, so the tensor is longer than what is read.
  const Matrix x = noise(1, 11, 1);
  Matrix expected(18, 8);
  for (int i = 0; i < 8; ++i) {
    const double t = x(i);
    expected.col(i) << std::sin(t), std::cos(t), std::floor(3 * t), std::ceil(3 * t), std::fmod(t, 0.3),
        std::pow(t + 2, t), std::log1p(t * t), std::expm1(t), std::tan(t), std::atan(t),
        std::nearbyint(4 * t), -t, x(i ^ 3), inverse_erf(0.9 * t), std::countl_zero(static_cast<unsigned>(i)),
        i == 0 ? 0 : 1 + std::countr_zero(static_cast<unsigned>(i)), 16 * t, 17 * t;
  }
  TensorValues out = run_ttir("functions", "n=9,grid_x=2", {{"x", flat(x)}});
  EXPECT_THAT(out["y"], is_near(expected));
  expected.topRows(16).array() += 1;
  EXPECT_THAT(out["z"], is_near(expected));
}

TEST(TritonKernels, ALoopThatIsFlattenedByHandBecomesItsNest) {
  const Matrix a = noise(37, 40, 1);
  const Matrix b = noise(40, 21, 2);
  EXPECT_THAT(run_ttir("flat_matmul", "M=37,N=21,K=40,grid_x=4", {{"a", flat(a)}, {"b", flat(b)}})["c"],
              is_near(a.lazyProduct(b)));
}

TEST(TritonKernels, TwoEarlyReturnsAndARowBeforeTheBlock) {
  const Matrix x = noise(6, 5, 1);
  const Numbers y =
      run_ttir("halo", "D=5,blocks=3,grid_x=4", {{"x", flat(x)}, {"lengths", {0, 1, 1, 1}}})["y"];
  EXPECT_THAT(std::span(y).subspan(5, 10), is_near(x(std::vector{1, 3}, Eigen::all)));
  EXPECT_TRUE(std::isnan(y.front()) && std::isnan(y.back()));
}

}  // namespace
}  // namespace tcosim::test
