// Each kernel against Eigen, on sizes that divide by no tile, under several schedules.

#include <cmath>
#include <complex>
#include <numbers>
#include <random>

#include <Eigen/Core>
#include <fmt/format.h>

#include "helpers/interpret.hpp"
#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix noise(Eigen::Index rows, Eigen::Index cols, unsigned seed) {
  std::mt19937 random(seed);
  Matrix matrix(rows, cols);
  for (double& x : matrix.reshaped()) x = static_cast<double>(random() % 257) / 64 - 2;
  return matrix;
}

void expect_kernel(const kernel::Kernel& kernel, const std::string& sizes,
                   const std::vector<std::string>& schedules, const std::map<std::string, Matrix>& inputs,
                   const Matrix& expected, ElementType dtype = ElementType::Fp32, double tolerance = 1e-4) {
  TensorValues values;
  for (const auto& [name, matrix] : inputs) values[name].assign(matrix.data(), matrix.data() + matrix.size());
  for (const std::string& schedule : schedules) {
    const std::vector<double> result =
        interpret(kernel, dtype, kernel.signature.bind(settings(sizes), settings(schedule)), values)
            .begin()
            ->second;
    ASSERT_EQ(std::ssize(result), expected.size());
    const Matrix error = Eigen::Map<const Matrix>(result.data(), expected.rows(), expected.cols()) - expected;
    EXPECT_LE(error.cwiseAbs().maxCoeff<Eigen::PropagateNaN>(), tolerance) << sizes << " with " << schedule;
  }
}

Matrix activated(Matrix x, int activation) {
  for (double& v : x.reshaped())
    v *= std::array{1.0, v > 0 ? 1.0 : 0.0, std::erfc(-v / std::numbers::sqrt2) / 2,
                    1 / (1 + std::exp(-v))}[activation];
  return x;
}

Matrix softmax(Matrix x) {
  for (auto row : x.rowwise()) {
    row = (row.array() - row.maxCoeff()).exp();
    row /= row.sum();
  }
  return x;
}

const std::vector<std::string> row_schedules{"tile_m=1,tile_n=64", "tile_m=4,tile_n=37", "tile_m=3,tile_n=8",
                                             "tile_m=16,tile_n=36"};
const std::vector<std::string> gemm_schedules{"tile_m=4,tile_n=8,tile_k=4,split_k=1,group_m=8",
                                              "tile_m=16,tile_n=5,tile_k=7,split_k=3,group_m=1",
                                              "tile_m=3,tile_n=32,tile_k=16,split_k=5,group_m=2"};

TEST(Kernels, GemmWithEveryEpilogue) {
  const Matrix a = noise(2 * 13, 29, 1);
  const Matrix b = noise(2 * 29, 11, 2);
  const Matrix bias = noise(1, 11, 3);
  const Matrix residual = noise(2 * 13, 11, 4);
  Matrix product(2 * 13, 11);
  for (Eigen::Index p = 0; p < 2; ++p)
    product.middleRows(13 * p, 13) = a.middleRows(13 * p, 13).lazyProduct(b.middleRows(29 * p, 29));
  const std::map<std::string, Matrix> inputs{{"a", a}, {"b", b}, {"bias", bias}, {"residual", residual}};
  expect_kernel(engine::catalogue_kernel("gemm"), "batch=2,m=13,n=11,k=29", gemm_schedules, inputs, product);
  // These inputs are exact in bf16, and the sum is kept in fp32, so only the result is rounded.
  expect_kernel(engine::catalogue_kernel("gemm"), "batch=2,m=13,n=11,k=29", gemm_schedules, inputs,
                product.unaryExpr([](double x) { return round_to(ElementType::Bf16, x); }), ElementType::Bf16,
                0);
  for (int activation = 0; activation <= 3; ++activation)
    expect_kernel(engine::catalogue_kernel("gemm"),
                  fmt::format("batch=2,m=13,n=11,k=29,with_bias=1,with_residual=1,activation={}", activation),
                  gemm_schedules, inputs, activated(product.rowwise() + bias.row(0), activation) + residual);
}

TEST(Kernels, SplitGemmWiderThanOneStrip) {
  const Matrix a = noise(2, 40, 1);
  const Matrix b = noise(40, 150, 2);
  expect_kernel(engine::catalogue_kernel("gemm"), "m=2,n=150,k=40",
                {"tile_m=2,tile_n=64,tile_k=1,split_k=40,group_m=1"},
                {{"a", a}, {"b", b}, {"bias", noise(1, 150, 3)}, {"residual", noise(2, 150, 4)}},
                a.lazyProduct(b));
}

/// Two sequences, with six heads on two KV heads of eight elements.
void expect_attention(const std::string& kernel, const std::string& sizes,
                      const std::vector<std::string>& schedules, Eigen::Index queries, Eigen::Index keys,
                      bool causal, Eigen::Index window, Eigen::Index pack = 3) {
  const Matrix q = noise(12 * queries, 8, 1);
  const Matrix k = noise(4 * keys, 8, 2);
  const Matrix v = noise(4 * keys, 8, 3);
  Matrix out(q.rows(), 8);
  for (Eigen::Index head = 0; head < 12; ++head) {
    Matrix scores =
        q.middleRows(head * queries, queries).lazyProduct(k.middleRows(head / 3 * keys, keys).transpose()) /
        std::sqrt(8.0);
    for (Eigen::Index row = 0; row < queries; ++row)
      for (Eigen::Index key = 0; key < keys; ++key)
        if (const Eigen::Index age = keys - queries + row - key;
            (causal && age < 0) || (window > 0 && age >= window))
          scores(row, key) = -1e9;
    out.middleRows(head * queries, queries) =
        softmax(scores).lazyProduct(v.middleRows(head / 3 * keys, keys));
  }
  // Packed heads alternate from row to row.
  std::vector<Eigen::Index> order;
  for (Eigen::Index first = 0; first < 12; first += pack)
    for (Eigen::Index row = 0; row < queries * pack; ++row)
      order.push_back((first + row % pack) * queries + row / pack);
  expect_kernel(
      engine::catalogue_kernel(kernel),
      fmt::format("batch=2,heads=6,kv_heads=2,head_dim=8,kv_length={},window={}{}", keys, window, sizes),
      schedules, {{"q", q(order, Eigen::all)}, {"k", k}, {"v", v}}, out(order, Eigen::all));
}

TEST(Kernels, PrefillAttention) {
  const std::vector<std::string> schedules{"tile_q=4,tile_kv=4", "tile_q=8,tile_kv=3", "tile_q=3,tile_kv=7",
                                           "tile_q=32,tile_kv=32"};
  expect_attention("attention_prefill", ",q_length=19", schedules, 19, 19, true, 0);
  expect_attention("attention_prefill", ",q_length=10", schedules, 10, 23, true, 0);
  expect_attention("attention_prefill", ",q_length=17", schedules, 17, 23, true, 5);
  expect_attention("attention_prefill", ",q_length=13,causal=0", schedules, 13, 10, false, 0);
  expect_attention("attention_prefill", ",q_length=17,pack=1", schedules, 17, 23, true, 5, 1);
}

TEST(Kernels, DecodeAttention) {
  const std::vector<std::string> schedules{"tile_kv=8,split_k=1", "tile_kv=4,split_k=3",
                                           "tile_kv=16,split_k=5", "tile_kv=64,split_k=1"};
  for (const int window : {0, 11, 100})
    expect_attention("attention_decode", "", schedules, 1, 37, true, window);
  expect_attention("attention_decode", ",pack=1,least_rows=4", schedules, 1, 37, true, 0, 1);
}

TEST(Kernels, Softmax) {
  const Matrix x = noise(7, 37, 1) * 50 - Matrix::Constant(7, 37, 200);
  expect_kernel(engine::catalogue_kernel("softmax"), "m=7,n=37", row_schedules, {{"x", x}}, softmax(x));
}

TEST(Kernels, Norms) {
  const Matrix x = noise(7, 37, 1) + Matrix::Constant(7, 37, 1);
  const Matrix gain = noise(1, 37, 2);
  const Matrix bias = noise(1, 37, 3);
  const auto scaled = [&](Matrix rows) {
    for (auto row : rows.rowwise()) row = row.cwiseProduct(gain) / std::sqrt(row.squaredNorm() / 37 + 1e-5);
    return rows;
  };
  expect_kernel(engine::catalogue_kernel("rms_norm"), "m=7,n=37", row_schedules, {{"x", x}, {"gain", gain}},
                scaled(x));
  expect_kernel(engine::catalogue_kernel("layer_norm"), "m=7,n=37", row_schedules,
                {{"x", x}, {"gain", gain}, {"bias", bias}},
                scaled(x.colwise() - x.rowwise().mean()).rowwise() + bias.row(0));
}

TEST(Kernels, RotaryEmbedding) {
  const Matrix x = noise(3 * 7, 10, 1);
  const Matrix angles = noise(7, 5, 2);
  Matrix y(x.rows(), x.cols());
  for (Eigen::Index row = 0; row < x.rows(); ++row) {
    for (Eigen::Index pair = 0; pair < 5; ++pair) {
      const auto turned =
          std::complex(x(row, pair), x(row, pair + 5)) * std::polar(1.0, angles(row % 7, pair));
      y(row, pair) = turned.real();
      y(row, pair + 5) = turned.imag();
    }
  }
  expect_kernel(engine::catalogue_kernel("rope"), "tokens=7,heads=3,head_dim=10",
                {"tile_tokens=1,tile_heads=1", "tile_tokens=4,tile_heads=2", "tile_tokens=8,tile_heads=4"},
                {{"x", x}, {"cosines", angles.array().cos()}, {"sines", angles.array().sin()}}, y);
}

TEST(Kernels, ElementwiseAndGated) {
  const Matrix a = noise(7, 37, 1);
  const Matrix b = noise(7, 37, 2);
  for (int activation = 0; activation <= 3; ++activation) {
    const std::string sizes = fmt::format("m=7,n=37,activation={}", activation);
    expect_kernel(engine::catalogue_kernel("elementwise"), sizes, row_schedules, {{"a", a}, {"b", b}},
                  activated(a + b, activation));
    expect_kernel(engine::catalogue_kernel("elementwise"), sizes + ",inputs=1", row_schedules,
                  {{"a", a}, {"b", b}}, activated(a, activation));
    expect_kernel(engine::catalogue_kernel("gated_activation"), sizes,
                  {"tile_m=1,tile_n=64,turns=1", "tile_m=3,tile_n=8,turns=1", "tile_m=4,tile_n=5,turns=3"},
                  {{"gate", a}, {"up", b}}, activated(a, activation).cwiseProduct(b));
  }
}

/// Two images of 7 x 9, with 3 x 2 filters from four channels to six.
void expect_convolution(int pad, int stride, int dilation, int groups) {
  const int from = 4 / groups;
  const int to = 6 / groups;
  const Matrix x = noise(2 * 7 * 9, 4, 1);
  const Matrix filters = noise(3 * 2 * 4, to, 2);
  std::vector<Eigen::RowVectorXd> pixels;
  for (int image = 0; image < 2; ++image) {
    for (int top = -pad; top + 2 * dilation < 7 + pad; top += stride) {
      for (int left = -1; left + dilation < 9 + 1; left += stride) {
        Eigen::RowVectorXd& sum = pixels.emplace_back(Eigen::RowVectorXd::Zero(6));
        for (int tap = 0; tap < 6; ++tap) {
          const int row = top + tap / 2 * dilation;
          const int col = left + tap % 2 * dilation;
          if (row < 0 || row >= 7 || col < 0 || col >= 9) continue;
          for (Eigen::Index group = 0; group < groups; ++group)
            sum.segment(group * to, to) +=
                x.row((image * 7 + row) * 9 + col)
                    .segment(group * from, from)
                    .lazyProduct(filters.middleRows((group * 6 + tap) * from, from));
        }
      }
    }
  }
  Matrix y(pixels.size(), 6);
  for (Eigen::Index pixel = 0; pixel < y.rows(); ++pixel) y.row(pixel) = pixels[pixel];
  expect_kernel(
      engine::catalogue_kernel("conv"),
      fmt::format("batch=2,height=7,width=9,in_channels=4,out_channels=6,filter_h=3,filter_w=2,pad_h={0},pad_"
                  "w=1,stride_h={1},stride_w={1},dilation_h={2},dilation_w={2},groups={3}",
                  pad, stride, dilation, groups),
      {"tile_m=16,tile_n=4,tile_k=5,split_k=1", "tile_m=7,tile_n=8,tile_k=4,split_k=4"},
      {{"x", x}, {"filters", filters}, {"scale", noise(1, 6, 3)}, {"bias", noise(1, 6, 4)}, {"residual", y}},
      y);
}

TEST(Kernels, Convolution) {
  expect_convolution(0, 1, 1, 1);
  expect_convolution(1, 2, 1, 2);
  expect_convolution(2, 3, 2, 1);
}

TEST(Kernels, Quantise) {
  const Matrix x = noise(7, 37, 1);
  const Matrix scaled = (x.array().colwise() * (448 / x.cwiseAbs().rowwise().maxCoeff().array())).matrix();
  expect_kernel(
      engine::catalogue_kernel("quantise"), "m=7,n=37", row_schedules, {{"x", x}},
      scaled.unaryExpr([](double v) { return round_to(ElementType::Fp8, round_to(ElementType::Fp32, v)); }));
}

TEST(Kernels, Gather) {
  const Matrix table = noise(9, 37, 1);
  const std::vector<int> ids{8, 0, 3, 3, 7, 1, 5};
  expect_kernel(
      engine::catalogue_kernel("gather"), "m=7,n=37,entries=9", row_schedules,
      {{"ids", Eigen::Map<const Eigen::RowVectorXi>(ids.data(), 7).cast<double>()}, {"table", table}},
      table(ids, Eigen::all));
}

TEST(Kernels, AUsersOwnWithTwoProducts) {
  const Matrix x = noise(7, 6, 1);
  const Matrix up = noise(6, 19, 2);
  const Matrix down = noise(19, 6, 3);
  expect_kernel(kernel_from(fused_mlp), "m=7,width=6,hidden=19", {"tile_m=2,tile_h=4", "tile_m=8,tile_h=32"},
                {{"x", x}, {"up", up}, {"down", down}}, activated(x.lazyProduct(up), 1).lazyProduct(down));
}

}  // namespace
}  // namespace tcosim::test
