// The kernels of convolutional networks against plain loops, on sizes that divide by no tile.

#include <cmath>
#include <numbers>
#include <random>

#include "helpers/interpret.hpp"
#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

using Values = std::vector<double>;

Values noise(int count, unsigned seed) {
  std::mt19937 random(seed);
  Values values(count);
  for (double& x : values) x = static_cast<double>(random() % 257) / 64 - 3;
  return values;
}

void expect_kernel(const std::string& name, const std::string& sizes, const TensorValues& inputs,
                   const Values& expected,
                   const std::vector<std::string>& schedules = {"tile_m=1,tile_n=64", "tile_m=4,tile_n=3"}) {
  const kernel::Kernel& kernel = engine::catalogue_kernel(name);
  for (const std::string& schedule : schedules)
    EXPECT_THAT(interpret(kernel, ElementType::Fp32,
                          kernel.signature.bind(settings(sizes), settings(schedule)), inputs)
                    .at("y"),
                testing::Pointwise(testing::DoubleNear(1e-3), expected))
        << sizes << " with " << schedule;
}

TEST(NetworkKernels, Chain) {
  const TensorValues in{{"a", noise(35, 1)},
                        {"b", noise(35, 2)},
                        {"c", noise(35, 3)},
                        {"rest", noise(70, 4)},
                        {"small", noise(14, 5)}};
  Values y;
  for (int i = 0; i < 35; ++i) {
    const double sum = in.at("a")[i] + in.at("b")[i] + in.at("c")[i] + in.at("rest")[i] +
                       in.at("rest")[35 + i] + in.at("small")[i % 7] + in.at("small")[7 + i % 7];
    y.push_back((sum * 2 + 1) * 2 + 1);
  }
  expect_kernel("chain", "m=5,n=7,inputs=5,vectors=2,steps=2", in, y);
  y = in.at("a");
  for (double& x : y) x = std::tanh(std::tanh(x));
  expect_kernel("chain", "m=5,n=7,specials=2",
                {{"a", in.at("a")}, {"b", y}, {"c", y}, {"rest", y}, {"small", noise(7, 5)}}, y);
}

TEST(NetworkKernels, Reduce) {
  for (const int inner : {1, 5}) {
    const Values x = noise(6 * 7 * inner, 1);
    Values mean(x.size() / 7, 0);
    Values most(x.size() / 7, -9);
    for (int i = 0; i < std::ssize(x); ++i) {
      const int at = i / (7 * inner) * inner + i % inner;
      mean[at] += x[i] / 7;
      most[at] = std::max(most[at], x[i]);
    }
    expect_kernel("reduce", fmt::format("m=6,n=7,inner={}", inner), {{"x", x}}, mean);
    expect_kernel("reduce", fmt::format("m=6,n=7,inner={},maximum=1", inner), {{"x", x}}, most);
  }
}

/// Two images of 7 x 9 pixels give results of 4 x 10.
constexpr const char* window = "batch=2,height=7,width=9,filter_h=3,filter_w=2,pad_h=1,pad_w=1,stride_h=2,";
constexpr int pixels = 2 * 4 * 10;

/// Folds `take(total, input pixel, tap, channel)` over the taps of each result that lie inside its image.
template <class Take>
Values over_windows(int channels, double start, Take take) {
  Values y;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    for (int channel = 0; channel < channels; ++channel) {
      double& total = y.emplace_back(start);
      for (int tap = 0; tap < 6; ++tap) {
        const int row = pixel / 10 % 4 * 2 + tap / 2 - 1;
        const int col = pixel % 10 + tap % 2 - 1;
        if (row >= 0 && row < 7 && col >= 0 && col < 9)
          total = take(total, (pixel / 40 * 7 + row) * 9 + col, tap, channel);
      }
    }
  }
  return y;
}

TEST(NetworkKernels, Pool) {
  const Values x = noise(2 * 7 * 9 * 5, 1);
  expect_kernel(
      "pool", window + std::string("channels=5"), {{"x", x}},
      over_windows(5, -9, [&](double most, int at, int, int c) { return std::max(most, x[at * 5 + c]); }));
  expect_kernel("pool", window + std::string("channels=5,mean=1"), {{"x", x}},
                over_windows(5, 0, [&](double sum, int at, int, int c) { return sum + x[at * 5 + c] / 6; }));
}

const std::vector<std::string> depthwise_schedules{"tile_m=1,tile_n=64,reuse=1", "tile_m=3,tile_n=7,reuse=3"};

TEST(NetworkKernels, BothConvolutionsWithEveryEpilogue) {
  TensorValues in{{"x", noise(2 * 7 * 9 * 2, 1)},
                  {"filters", noise(6 * 4, 2)},
                  {"scale", noise(4, 3)},
                  {"bias", noise(4, 4)},
                  {"residual", noise(pixels * 4, 5)}};
  const Values sums = over_windows(4, 0, [&](double sum, int at, int tap, int c) {
    return sum + in["x"][at * 2 + c / 2] * in["filters"][tap * 4 + c];
  });
  TensorValues grouped = in;
  for (int i = 0; i < 24; ++i) grouped["filters"][i] = in["filters"][i / 2 % 6 * 4 + i / 12 * 2 + i % 2];
  const std::string shape = window + std::string("in_channels=2,out_channels=4");
  expect_kernel("depthwise_conv", shape, in, sums, depthwise_schedules);
  for (int activation = 0; activation <= 3; ++activation) {
    Values y;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const double v = sums[i] * in["scale"][i % 4] + in["bias"][i % 4] + in["residual"][i];
      y.push_back(std::array{v, std::max(v, 0.0), v * std::erfc(-v / std::numbers::sqrt2) / 2,
                             v / (1 + std::exp(-v))}[activation]);
    }
    const std::string sizes =
        fmt::format("{},with_scale=1,with_bias=1,with_residual=1,activation={}", shape, activation);
    expect_kernel("depthwise_conv", sizes, in, y, depthwise_schedules);
    expect_kernel("conv", sizes + ",groups=2", grouped, y,
                  {"tile_m=16,tile_n=4,tile_k=5,split_k=1", "tile_m=7,tile_n=1,tile_k=2,split_k=3"});
  }
}

TEST(NetworkKernels, DepthwiseWalksDownItsBands) {
  for (const int tall : {1, 3, 5, 7}) {
    // One channel of 14 x 2 pixels, and a filter of one column.
    const TensorValues in{{"x", noise(28, 1)},
                          {"filters", noise(tall, 2)},
                          {"scale", {0}},
                          {"bias", {0}},
                          {"residual", Values(28)}};
    Values y(28);
    for (int at = 0; at < 28; ++at)
      for (int tap = 0; tap < tall; ++tap)
        if (const int from = at + 2 * (tap - tall / 2); from >= 0 && from < 28)
          y[at] += in.at("x")[from] * in.at("filters")[tap];
    expect_kernel(
        "depthwise_conv",
        fmt::format("height=14,width=2,in_channels=1,out_channels=1,filter_h={},filter_w=1,pad_h={}", tall,
                    tall / 2),
        in, y, depthwise_schedules);
  }
}

TEST(NetworkKernels, DepthwiseIsFasterOnTheLanes) {
  const std::string sizes =
      "batch=32,height=58,width=58,in_channels=128,out_channels=128,filter_h=3,filter_w=3";
  for (const char* name : {"h200-sxm", "tpu-v5p"})
    EXPECT_LT(
        2 * map_kernel(engine::catalogue_kernel("depthwise_conv"), machine(name), sizes).estimate.cycles,
        map_kernel(engine::catalogue_kernel("conv"), machine(name), sizes + ",groups=128").estimate.cycles);
}

}  // namespace
}  // namespace tcosim::test
