// The kernels of decoding, of other kinds of attention and of training, against Eigen.

#include "helpers/kernel_values.hpp"

namespace tcosim::test::values {
namespace {

/// The slopes of sum(f(x) * weights).
template <class Function>
Matrix slopes(Function f, Matrix x, const Matrix& weights) {
  constexpr double step = 1e-6;
  Matrix result = x;
  const double at_x = f(x).cwiseProduct(weights).sum();
  for (Index i = 0; i < x.size(); ++i) {
    x(i) += step;
    result(i) = (f(x).cwiseProduct(weights).sum() - at_x) / step;
    x(i) -= step;
  }
  return result;
}

/// Each column's codes as signed bytes, the first in the lowest bits.
Matrix packed(const Matrix& codes, int bits) {
  Matrix bytes = Matrix::Zero((codes.rows() * bits + 7) / 8, codes.cols());
  for (Index row = 0; row < codes.rows(); ++row)
    bytes.row(row * bits / 8) += codes.row(row) * (1 << (row * bits % 8));
  return bytes.unaryExpr([](double byte) { return byte < 128 ? byte : byte - 256; });
}

TEST(ModelKernels, GemmDecodesEachKindOfFormat) {
  const Matrix a = fractions(3, 44, 1);
  const Matrix scales = fractions(3, 5, 2);
  const Matrix offsets = fractions(3, 5, 3);
  const Matrix table = fractions(1, 16, 4);
  for (const auto& [bits, high, with_offsets, with_table] :
       {std::array{4, 0, 0, 0}, {8, 0, 0, 0}, {4, 1, 1, 0}, {2, 1, 0, 0}, {4, 0, 0, 1}}) {
    const Matrix low_codes = whole_numbers(44, 5, 1 << bits, 5);
    const Matrix high_codes = whole_numbers(44, 5, 1 << high, 6);
    const double middle = 1 << (bits + high - 1);
    Matrix weights = low_codes + high_codes * (1 << bits);
    for (Index row = 0; row < 44; ++row) {
      for (Index col = 0; col < 5; ++col) {
        double& weight = weights(row, col);
        weight = with_table != 0 ? table(std::llround(weight)) : with_offsets != 0 ? weight : weight - middle;
        weight = weight * scales(row / 16, col) + with_offsets * offsets(row / 16, col);
      }
    }
    expect_outputs(
        "gemm_decoding",
        fmt::format("m=3,n=5,k=44,shared=16,bits={},high_bits={},with_offsets={},with_table={}", bits, high,
                    with_offsets, with_table),
        {"tile_m=2,tile_n=4,tile_k=8,split_k=1,group_m=8", "tile_m=4,tile_n=8,tile_k=32,split_k=2,group_m=1"},
        {{"a", a},
         {"codes", packed(low_codes, bits)},
         {"high_codes", packed(high_codes, 1)},
         {"scales", scales},
         {"offsets", offsets},
         {"table", table},
         {"powers", Matrix{{2.0 * (1 << (bits - 1)), middle}}},
         {"bias", fractions(1, 5, 7)},
         {"residual", fractions(3, 5, 8)}},
        {{"c", a.lazyProduct(weights)}});
  }
}

TEST(ModelKernels, LatentAttention) {
  const Matrices in{{"q", fractions(5, 6, 1)},
                    {"q_rotary", fractions(5, 2, 2)},
                    {"latent", fractions(19, 6, 3)},
                    {"k_rotary", fractions(19, 2, 4)}};
  const Matrix scores = in.at("q").lazyProduct(in.at("latent").transpose()) +
                        in.at("q_rotary").lazyProduct(in.at("k_rotary").transpose());
  expect_outputs("attention_latent", "heads=5,kv_length=19,rank=6,rotary=2",
                 {"tile_q=2,tile_kv=4,split_k=1", "tile_q=8,tile_kv=3,split_k=3"}, in,
                 {{"out", row_softmax(scores).lazyProduct(in.at("latent"))}});
}

TEST(ModelKernels, LinearAttentionIsItsRecurrence) {
  const Matrices in{{"q", fractions(11, 4, 1)},
                    {"k", fractions(11, 4, 2)},
                    {"v", fractions(11, 5, 3)},
                    {"before", fractions(4, 5, 4)}};
  Matrix state = in.at("before");
  Matrix out(11, 5);
  for (Index token = 0; token < 11; ++token) {
    state += in.at("k").row(token).transpose().lazyProduct(in.at("v").row(token));
    out.row(token) = in.at("q").row(token).lazyProduct(state);
  }
  expect_outputs("attention_linear", "length=11,key_dim=4,value_dim=5",
                 {"chunk=1,tile_v=8", "chunk=4,tile_v=2"}, in, {{"out", out}, {"after", state}});
}

TEST(ModelKernels, AttentionsGradientsAreItsSlopes) {
  // Two heads of seven queries share nine keys.
  const Matrix q = fractions(14, 4, 1);
  const Matrix k = fractions(9, 4, 2);
  const Matrix v = fractions(9, 4, 3);
  const Matrix d_out = fractions(14, 4, 4);
  for (const std::pair<int, int>& mask : {std::pair{0, 0}, {1, 0}, {1, 4}}) {
    const auto scores = [&](const Matrix& queries, const Matrix& keys) {
      Matrix all = queries.lazyProduct(keys.transpose()) / 2;
      for (Index row = 0; row < 14 && mask.first != 0; ++row)
        for (Index key = 0; key < 9; ++key)
          if (const Index behind = row % 7 + 2 - key;
              behind < 0 || (mask.second > 0 && behind >= mask.second))
            all(row, key) = -100;
      return all;
    };
    const auto attend = [&](const Matrix& queries, const Matrix& keys, const Matrix& values) -> Matrix {
      return row_softmax(scores(queries, keys)).lazyProduct(values);
    };
    expect_outputs("attention_backward",
                   fmt::format("heads=2,kv_heads=1,q_length=7,kv_length=9,head_dim=4,causal={},window={}",
                               mask.first, mask.second),
                   {"tile_q=2,tile_kv=4", "tile_q=5,tile_kv=2", "tile_q=16,tile_kv=16"},
                   {{"q", q},
                    {"k", k},
                    {"v", v},
                    {"d_out", d_out},
                    {"log_totals", scores(q, k).array().exp().rowwise().sum().log()},
                    {"dots", attend(q, k, v).cwiseProduct(d_out).rowwise().sum()}},
                   {{"d_q", slopes([&](const Matrix& x) { return attend(x, k, v); }, q, d_out)},
                    {"d_k", slopes([&](const Matrix& x) { return attend(q, x, v); }, k, d_out)},
                    {"d_v", slopes([&](const Matrix& x) { return attend(q, k, x); }, v, d_out)}});
  }
}

TEST(ModelKernels, RowwiseGradientsAreTheirSlopes) {
  const Matrix x = fractions(5, 11, 1);
  const Matrix d_y = fractions(5, 11, 2);
  const std::vector<std::string> schedules{"tile_m=2,tile_n=16", "tile_m=3,tile_n=4"};
  expect_outputs("rowwise_backward", "m=5,n=11,of_softmax=1", schedules,
                 {{"x", row_softmax(x)}, {"d_y", d_y}}, {{"d_x", slopes(row_softmax, x, d_y)}});
  const auto norm = [](const Matrix& rows) -> Matrix {
    return rows.array().colwise() / (rows.array().square().rowwise().mean() + 1e-5).sqrt();
  };
  expect_outputs("rowwise_backward", "m=5,n=11", schedules, {{"x", x}, {"d_y", d_y}},
                 {{"d_x", slopes(norm, x, d_y)}});
}

TEST(ModelKernels, AdamByHand) {
  const auto one = [](double value) { return Matrix{{value}}; };
  expect_outputs(
      "adam", "m=1,n=1", {"tile_m=2,tile_n=2"},
      {{"gradients", one(20)}, {"weights", one(1)}, {"means", one(20)}, {"squares", one(0)}},
      {{"new_means", one(20)}, {"new_squares", one(4)}, {"new_weights", one(0.99)}, {"narrow", one(0.99)}});
}

/// Each row of `scales` stands for `block` rows, up to `rows` in all.
Matrix spread(const Matrix& scales, Index block, Index rows) {
  return Matrix::NullaryExpr(rows, scales.cols(),
                             [&](Index row, Index col) { return scales(row / block, col); });
}

/// Powers of two, which every type of scale holds.
Matrix powers_of_two(Index rows, Index cols, unsigned seed) {
  return (whole_numbers(rows, cols, 4, seed).array() - 2).unaryExpr([](double x) { return std::exp2(x); });
}

TEST(ModelKernels, GemmAppliesBlockScalesInTheUnitsOrOnTheLanes) {
  const Matrix a = fractions(5, 44, 1);
  const Matrix b = fractions(44, 20, 2);
  const Matrix of_a = powers_of_two(6, 5, 3);
  const Matrix of_b = powers_of_two(6, 20, 4);
  const Matrix of_squares = powers_of_two(6, 3, 5);
  const Matrix scaled_a = a.cwiseProduct(spread(of_a, 8, 44).transpose());
  expect_outputs(
      "gemm_scaled", "m=5,n=20,k=44,block=8",
      {"tile_m=2,tile_n=8,tile_k=16,split_k=1,group_m=8", "tile_m=8,tile_n=32,tile_k=4,split_k=3,group_m=1"},
      {{"a", a},
       {"b", b},
       {"a_scales", of_a},
       {"b_scales", of_b},
       {"a_factors", of_a},
       {"b_factors", of_squares},
       {"bias", b.row(0)},
       {"residual", b.topRows(5)}},
      {{"c", scaled_a * b.cwiseProduct(spread(of_b, 8, 44))}});
  const Matrix squares = spread(spread(of_squares, 8, 44).transpose(), 8, 20).transpose();
  expect_outputs(
      "gemm_scaled", "m=5,n=20,k=44,block=8,promotes=1",
      {"tile_m=2,tile_n=8,tile_k=8,split_k=1,group_m=8", "tile_m=8,tile_n=4,tile_k=4,split_k=3,group_m=1"},
      {{"a", a},
       {"b", b},
       {"a_scales", of_a},
       {"b_scales", of_b},
       {"a_factors", of_a},
       {"b_factors", of_squares},
       {"bias", b.row(0)},
       {"residual", b.topRows(5)}},
      {{"c", scaled_a * b.cwiseProduct(squares)}});
}

/// Two experts of seven rows and three of two, with weights in each of the four forms, gated or not.
TEST(ModelKernels, GroupedGemmGivesEachExpertItsOwnRowsAndWeights) {
  constexpr Index experts = 5;
  constexpr Index most = 7;
  constexpr Index k = 16;
  constexpr Index n = 8;
  const Matrix a = fractions(experts * most, k, 1);
  const Matrix b = fractions(experts * k, n, 2);
  const Matrix bias = fractions(experts, n, 3);
  const Matrix of_a = powers_of_two(experts * 2, most, 4);
  const Matrix of_b = powers_of_two(experts * 2, n, 5);
  const Matrix of_squares = powers_of_two(experts * 2, 1, 6);
  const Matrix codes = whole_numbers(experts * k, n, 16, 7);
  TensorValues inputs;
  for (const auto& [name, matrix] : Matrices{{"a", a},
                                             {"b", b},
                                             {"bias", bias},
                                             {"a_scales", of_a},
                                             {"a_factors", of_a},
                                             {"b_scales", of_b},
                                             {"b_factors", of_squares},
                                             {"codes", packed(codes, 4)},
                                             {"scales", of_b}})
    inputs[name].assign(matrix.data(), matrix.data() + matrix.size());
  inputs["powers"] = {16, 8};
  inputs["table"].resize(16);
  inputs["places"].resize(experts * 2 * n);
  inputs["high_codes"].resize(experts * 2 * n);
  inputs["offsets"].resize(experts * 2 * n);

  const kernel::Kernel& kernel = engine::catalogue_kernel("gemm_grouped");
  for (const auto& [form, weights] :
       Matrices{{"scaled=0", b},
                {"scaled=1", b.cwiseProduct(spread(of_b, 8, experts * k))},
                {"promotes=1", b.cwiseProduct(spread(of_squares, 8, experts * k).replicate(1, n))},
                {"decodes=1", (codes.array() - 8).matrix().cwiseProduct(spread(of_b, 8, experts * k))}}) {
    for (const auto& [gated, schedule] : {std::pair{0, "tile_m=4,tile_n=4,tile_k=8,group_m=8"},
                                          {1, "tile_m=3,tile_n=4,tile_k=8,group_m=2"},
                                          {1, "tile_m=8,tile_n=8,tile_k=8,group_m=8"}}) {
      const std::string sizes = fmt::format(
          "hot=2,hot_m=7,batch=3,m=2,n=8,k=16,block=8,shared=8,with_bias=1,activation=1,gated={},{}", gated,
          form);
      const TensorValues results = interpret(
          kernel, ElementType::Fp32, kernel.signature.bind(settings(sizes), settings(schedule)), inputs);
      const Eigen::Map<const Matrix> c(results.at("c").data(), experts * most, n / (1 + gated));
      for (Index expert = 0; expert < experts; ++expert) {
        Matrix own = a.middleRows(expert * most, most);
        if (form == "scaled=1" || form == "promotes=1")
          own = own.cwiseProduct(spread(of_a.middleRows(expert * 2, 2), 8, k).transpose());
        const Matrix sums = (own * weights.middleRows(expert * k, k)).rowwise() + bias.row(expert);
        const Matrix expected = gated == 0
                                    ? Matrix(sums.cwiseMax(0))
                                    : Matrix::NullaryExpr(most, n / 2, [&](Index row, Index col) {
                                        return std::max(0.0, sums(row, 2 * col)) * sums(row, 2 * col + 1);
                                      });
        const Index rows = expert < 2 ? most : 2;
        const Matrix slab = c.middleRows(expert * most, most);
        EXPECT_LE((slab - expected).bottomRows(rows).cwiseAbs().maxCoeff<Eigen::PropagateNaN>(), 1e-3)
            << sizes;
        EXPECT_TRUE(slab.topRows(most - rows).array().isNaN().all()) << sizes;
      }
    }
  }
}

TEST(ModelKernels, PrefillTakesValuesShorterThanItsKeys) {
  const Matrix q = fractions(9, 6, 1);
  const Matrix k = fractions(9, 6, 2);
  const Matrix v = fractions(9, 4, 3);
  Matrix scores = q * k.transpose() / std::sqrt(6.0);
  scores.triangularView<Eigen::StrictlyUpper>().setConstant(-1e30);
  expect_outputs("attention_prefill", "heads=1,kv_heads=1,q_length=9,kv_length=9,head_dim=6,value_dim=4",
                 {"tile_q=4,tile_kv=2", "tile_q=16,tile_kv=16"}, {{"q", q}, {"k", k}, {"v", v}},
                 {{"out", row_softmax(scores) * v}});
}

TEST(ModelKernels, SparseGemmMultipliesTwoOfEachFourWeights) {
  const Matrix a = fractions(5, 24, 1);
  const Matrix kept = fractions(12, 7, 2);
  // The first of each pair lies in place 0 or 1 of its four, and the second in 2 or 3.
  const Matrix places = whole_numbers(12, 7, 2, 3) + Matrix::NullaryExpr(12, 7, [](Index row, Index) {
                          return static_cast<double>(row % 2 * 2);
                        });
  Matrix whole = Matrix::Zero(24, 7);
  for (Index row = 0; row < 12; ++row)
    for (Index col = 0; col < 7; ++col)
      whole(row / 2 * 4 + std::llround(places(row, col)), col) = kept(row, col);
  Matrices in{{"a", a},
              {"b", kept},
              {"places", packed(places, 2)},
              {"bias", kept.row(0)},
              {"residual", kept.topRows(5)}};
  expect_outputs(
      "gemm_sparse", "m=5,n=7,k=24",
      {"tile_m=2,tile_n=4,tile_k=8,split_k=1,group_m=8", "tile_m=8,tile_n=8,tile_k=16,split_k=2,group_m=1"},
      in, {{"c", a * whole}});
  for (const auto& [unused, count] : {std::pair{"a_scales", 5},
                                      {"b_scales", 7},
                                      {"a_factors", 5},
                                      {"b_factors", 1},
                                      {"codes", 84},
                                      {"high_codes", 21},
                                      {"scales", 7},
                                      {"offsets", 7},
                                      {"table", 16},
                                      {"powers", 2}})
    in[unused] = Matrix::Zero(1, count);
  expect_outputs("gemm_grouped", "m=5,n=7,k=24,sparse=1", {"tile_m=2,tile_n=4,tile_k=16,group_m=8"}, in,
                 {{"c", a * whole}});
}

}  // namespace
}  // namespace tcosim::test::values
