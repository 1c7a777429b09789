// Numbers of several words, against the compiler's 128-bit integers.

#include <random>

#include "helpers/interpret.hpp"
#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

using Number = __uint128_t;

std::vector<double> limbs_of(const std::vector<Number>& numbers, ElementType type) {
  const int bits = width_of(type);
  std::vector<double> limbs;
  for (int shift = 0; shift < 96; shift += bits)
    for (const Number number : numbers)
      limbs.push_back(round_to(type, static_cast<double>((number >> shift) & ((Number{1} << bits) - 1))));
  return limbs;
}

TEST(Words, BothWidthsOfLimbGiveThePower) {
  std::mt19937_64 random(3);
  // All ones make every carry.
  std::vector<Number> x{~Number{0}, 0, ~Number{0}};
  std::vector<Number> y{~Number{0}, 5, 1};
  while (x.size() < 300)
    for (std::vector<Number>* numbers : {&x, &y}) numbers->push_back(Number{random()} << 64 | random());
  std::vector<Number> z(x.size());
  std::ranges::transform(x, y, z.begin(), [](Number a, Number b) { return a * b * b * b; });
  for (const ElementType type : {ElementType::Int24, ElementType::Int32}) {
    const kernel::Kernel& kernel = engine::catalogue_kernel(fmt::format("multiply_{}", width_of(type)));
    const TensorValues inputs{{"x", limbs_of(x, type)}, {"y", limbs_of(y, type)}};
    EXPECT_EQ(interpret(kernel, type, kernel.signature.bind(settings("n=300,steps=3"), settings("width=128")),
                        inputs)
                  .at("z"),
              limbs_of(z, type));
  }
}

TEST(Words, AChainOfMultiplyAddsWrapsAsInt32Does) {
  const kernel::Kernel& kernel = engine::catalogue_kernel("mad_chain");
  const TensorValues inputs{{"start", std::vector<double>(512, 7)},
                            {"factor", std::vector<double>(256, 1'000'000'007)}};
  std::uint32_t x = 7;
  for (int step = 0; step < 32; ++step) x = x * 1'000'000'007U + 1'000'000'007U;
  EXPECT_EQ(interpret(kernel, ElementType::Int32, kernel.signature.bind(settings("chains=2,steps=32,n=300")),
                      inputs)
                .at("y"),
            std::vector<double>(600, static_cast<std::int32_t>(x)));
}

TEST(Words, TheirOperationsTakeNoFloats) {
  const kernel::Kernel kernel = kernel_from(
      "kernel k\ntype In\ninput a: In[8]\noutput b: In[8]\ngrid i < 1 {\nstore b[0 +: 8], shr(load a[0 +: "
      "8], 1) }");
  EXPECT_THAT(failure_of([&] { kernel::lower(kernel, toy_simt().chip, {}).or_throw(); }),
              AllOf(HasSubstr("test.tile:6:"), HasSubstr("'shr' takes integers, not bf16")));
}

}  // namespace
}  // namespace tcosim::test
