// The kernels that pick, gather and scatter, against Eigen.

#include <numeric>

#include "helpers/kernel_values.hpp"

namespace tcosim::test::values {
namespace {

/// The positions of a row's elements, largest first.
std::vector<Index> descending(const Matrix& row) {
  std::vector<Index> order(row.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](Index place) { return row(place); });
  return order;
}

/// No two elements of a row are equal.
Matrix distinct(Index rows, Index cols) {
  return Matrix::NullaryExpr(rows, cols, [](Index row, Index col) {
    return static_cast<double>((col * 37 + row * 11) % 101) / 32 - 2;
  });
}

TEST(SelectingKernels, TopKFindsTheLargestAndTheirPositions) {
  const Matrix x = distinct(5, 43);
  for (const Index k : {1, 6, 20}) {
    Matrix ids(5, k);
    Matrix largest(5, k);
    for (Index row = 0; row < 5; ++row) {
      const std::vector<Index> order = descending(x.row(row));
      for (Index place = 0; place < k; ++place) {
        ids(row, place) = static_cast<double>(order[place]);
        largest(row, place) = x(row, order[place]);
      }
    }
    const std::vector<std::string> schedules{"tile_m=2,tile_n=8,split_k=1", "tile_m=8,tile_n=64,split_k=1",
                                             "tile_m=2,tile_n=4,split_k=2"};
    expect_outputs("top_k", fmt::format("m=5,n=43,k={}", k), schedules, {{"x", x}},
                   {{"ids", ids}, {"values", largest}});
    expect_outputs("top_k", fmt::format("m=5,n=43,k={},softmax=1", k), schedules, {{"x", x}},
                   {{"values", row_softmax(largest)}});
  }
}

/// An even grid of chances must draw each position as often as the softmax says.
TEST(SelectingKernels, SamplingFollowsTheSoftmax) {
  constexpr Index side = 40;
  const Matrix scores = 2 * fractions(1, 7, 1);
  const Matrix x = scores.replicate(side * side, 1);
  const Matrix chances = Matrix::NullaryExpr(side * side, 2, [](Index row, Index col) {
    const Index step = col == 0 ? row / side : row % side;
    return (static_cast<double>(step) + 0.5) / side;
  });
  const kernel::Kernel& kernel = engine::catalogue_kernel("sample");
  for (const char* schedule : {"tile_m=8,tile_n=3", "tile_m=8,tile_n=8"}) {
    const TensorValues results = interpret(kernel, ElementType::Fp32,
                                           kernel.signature.bind(settings("m=1600,n=7"), settings(schedule)),
                                           {{"x", {x.data(), x.data() + x.size()}},
                                            {"chances", {chances.data(), chances.data() + chances.size()}}});
    for (Index place = 0; place < 7; ++place)
      EXPECT_NEAR(std::ranges::count(results.at("ids"), static_cast<double>(place)) / 1600.0,
                  row_softmax(scores)(place), 0.025)
          << schedule;
  }
}

TEST(SelectingKernels, ScatterPutsEachRowInItsPlace) {
  const Matrix x = fractions(5, 7, 1);
  const Matrix ids{{3, 0, 4, 1, 2}};
  Matrix y(5, 7);
  for (Index row = 0; row < 5; ++row) y.row(std::llround(ids(row))) = x.row(row);
  expect_outputs("scatter", "m=5,n=7,entries=5", {"tile_m=2,tile_n=4", "tile_m=8,tile_n=8"},
                 {{"x", x}, {"ids", ids}}, {{"y", y}});
}

TEST(SelectingKernels, TheIndexerSumsItsHeadsRectifiedScores) {
  const Matrices in{{"q", fractions(12, 6, 1)}, {"weights", fractions(12, 1, 2)}, {"k", fractions(13, 6, 3)}};
  Matrix scores(3, 13);
  for (Index query = 0; query < 3; ++query)
    scores.row(query) =
        in.at("weights")
            .middleRows(query * 4, 4)
            .transpose()
            .lazyProduct(
                Matrix(in.at("q").middleRows(query * 4, 4).lazyProduct(in.at("k").transpose()).cwiseMax(0)));
  expect_outputs("attention_index", "q_length=3,heads=4,kv_length=13,head_dim=6",
                 {"tile_q=2,tile_kv=4", "tile_q=16,tile_kv=16"}, in, {{"scores", scores}});
}

TEST(SelectingKernels, SparseAttentionSeesOnlyItsPicksWhetherItGathersOrStreams) {
  const Matrix q = fractions(10, 8, 1);
  const Matrix cache = fractions(19, 8, 2);
  const Matrix scores = distinct(2, 19);
  Matrix ids(2, 7);
  Matrix least(2, 1);
  Matrix out(10, 6);
  for (Index query = 0; query < 2; ++query) {
    const std::vector<Index> order = descending(scores.row(query));
    Matrix picked(7, 8);
    for (Index pick = 0; pick < 7; ++pick) {
      ids(query, pick) = static_cast<double>(order[pick]);
      picked.row(pick) = cache.row(order[pick]);
    }
    least(query) = scores(query, order[6]);
    out.middleRows(query * 5, 5) = row_softmax(q.middleRows(query * 5, 5).lazyProduct(picked.transpose()))
                                       .lazyProduct(picked.leftCols(6));
  }
  expect_outputs("attention_sparse", "q_length=2,heads=5,kv_length=19,picks=7,rank=6,rotary=2",
                 {"walk=1,tile_q=2,tile_kv=4,split_k=1", "walk=1,tile_q=8,tile_kv=2,split_k=3",
                  "walk=2,tile_q=2,tile_kv=4,split_k=1", "walk=2,tile_q=8,tile_kv=2,split_k=3"},
                 {{"q", q}, {"cache", cache}, {"ids", ids}, {"scores", scores}, {"least", least}},
                 {{"out", out}});
}

TEST(SelectingKernels, TheCompressorPoolsByASoftmaxOfGates) {
  const Matrices in{{"x", fractions(12, 7, 1)}, {"gates", fractions(12, 7, 2)}};
  Matrix y(3, 7);
  for (Index entry = 0; entry < 3; ++entry)
    y.row(entry) = row_softmax(in.at("gates").middleRows(entry * 4, 4).transpose())
                       .transpose()
                       .cwiseProduct(in.at("x").middleRows(entry * 4, 4))
                       .colwise()
                       .sum();
  expect_outputs("compress", "m=3,span=4,n=7", {"tile_n=4", "tile_n=8"}, in, {{"y", y}});
}

TEST(SelectingKernels, HyperConnectionsMixEachTokensStreams) {
  const Matrices in{{"x", fractions(8, 7, 1)}, {"weights", fractions(6, 4, 2)}};
  Matrix y(6, 7);
  for (Index token = 0; token < 2; ++token)
    y.middleRows(token * 3, 3) =
        in.at("weights").middleRows(token * 3, 3).lazyProduct(in.at("x").middleRows(token * 4, 4));
  expect_outputs("mix_streams", "m=2,n=7,streams=4,results=3", {"tile_n=4", "tile_n=8"}, in, {{"y", y}});
}

}  // namespace
}  // namespace tcosim::test::values
