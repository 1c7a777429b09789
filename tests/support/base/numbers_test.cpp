#include <random>

#include "helpers/support.hpp"
#include "tcosim/kernel/expr/signature_parser.hpp"
#include "tcosim/kernel/expr/signature_print.hpp"

namespace tcosim::test {
namespace {

TEST(Units, DecimalAndBinaryPrefixesDiffer) {
  EXPECT_EQ(parse_quantity("16 GB", "B", {}), 16e9);
  EXPECT_EQ(parse_quantity("16GiB", "B", {}), 17'179'869'184.0);
  EXPECT_EQ(parse_quantity("400 Gb/s", "GB/s", {}), 50e9);
  EXPECT_EQ(parse_quantity("1_200 mhz", "GHz", {}), 1.2e9);
  EXPECT_DOUBLE_EQ(parse_quantity("0.36 USD/kWh", "USD/kWh", {}), 1e-7);
  EXPECT_EQ(parse_number("80%", {}), 0.8);
}

TEST(Units, DoubtfulQuantitiesAreRefused) {
  const auto failure = [](const char* text, const char* unit) {
    return failure_of([&] { parse_quantity(text, unit, {"f", 2, 7}); });
  };
  EXPECT_EQ(failure("1.2", "GHz"), "f:2:7: error: '1.2' needs a unit\n  help: write it like '1.2 GHz'");
  EXPECT_THAT(failure("3 GiB", "GHz"), HasSubstr("wrong kind of unit"));
  EXPECT_THAT(failure("1,2 GHz", "GHz"), HasSubstr("decimals or thousands"));
  EXPECT_THAT(failure("800 gb/s", "GB/s"), HasSubstr("bits or bytes"));
  EXPECT_THAT(failure("nan GHz", "GHz"), HasSubstr("not a finite number"));
}

TEST(Units, APointThatMayGroupThousandsIsRefused) {
  const auto ambiguous = HasSubstr("could mark decimals or thousands");
  EXPECT_THAT(failure_of([] { chip("tpu-v5e", "volume=100.000"); }),
              AllOf(ambiguous, HasSubstr("write 100000 or 100")));
  for (const char* change :
       {"cores=+1.024", "price=25.000 USD", "price=$12.500", "price=24.999 USD", "clock=1.755 MHz",
        "host.power=10.200 W", "tdp=1.200 W", "dram.bandwidth=3.350 GB/s"})
    EXPECT_THAT(failure_of([&] { chip("tpu-v5e", change); }), ambiguous) << change;
  for (const char* count : {"100.0", "100.00", "1.000e2", "100.0000"})
    EXPECT_EQ(parse_count({.text = count}, 1, 1000), 100) << count;
  EXPECT_EQ(parse_quantity("1.200 GHz", "GHz", {}), 1.2e9);
  EXPECT_EQ(parse_quantity("0.250 USD", "USD", {}), 0.25);
  EXPECT_EQ(parse_quantity("3.600 USD/h", "USD/h", {}), 1e-3);
}

TEST(Units, CommasOfNumbersDoNotPassForThoseOfAList) {
  const auto count = [](const std::string& list) {
    return parse_yaml({"f.yaml", "a: " + list}).at("a").list().size();
  };
  for (const char* list : {"[100,000]", "[512, 1,024]", "[800 GB/s, 1,600 GB/s]", "[1,1, 1,25]"})
    EXPECT_THAT(failure_of([&] { count(list); }), HasSubstr("within a number or between two")) << list;
  for (const char* list :
       {"[64,128,256]", "[64, 128, 256]", "[1,2, 4]", "[64,128, 256]", "[1,0,0.5]", "[1,128,\n  256]"})
    EXPECT_EQ(count(list), 3) << list;
}

TEST(Units, SizesAndTimesTakeTheirOwnPrefix) {
  EXPECT_EQ(to_string(Bytes{1536}), "1.5 KiB");
  EXPECT_EQ(to_string(Seconds{0.05}), "50 ms");
  EXPECT_EQ(with_commas(8'030'261'248.0), "8,030,261,248");
}

TEST(ElementTypes, RoundAsTheirFormatsDo) {
  EXPECT_EQ(round_to(ElementType::Bf16, 257), 256);  // A tie, with eight bits of precision.
  EXPECT_EQ(round_to(ElementType::Bf16, 259), 260);
  EXPECT_EQ(round_to(ElementType::Fp16, 2049), 2048);
  EXPECT_EQ(round_to(ElementType::Fp16, 1e5), HUGE_VAL);
  EXPECT_EQ(round_to(ElementType::Fp32, 0.1), static_cast<double>(0.1F));
  EXPECT_EQ(round_to(ElementType::Fp8, 1000), 448);
  EXPECT_EQ(round_to(ElementType::Fp4, 2.6), 3);
  EXPECT_EQ(round_to(ElementType::Fp6, 2.6), 2.5);
  EXPECT_EQ(round_to(ElementType::Fp6, -9), -7.5);
  EXPECT_EQ(round_to(ElementType::Int8, 130.7), -126);
}

struct Parsed {
  explicit Parsed(const std::string& text) {
    kernel::Lexer lexer({"e", "size a, b " + text});
    kernel::SignatureParser parser(lexer, signature);
    parser.declaration();
    id = parser.expression();
  }
  kernel::Signature signature;
  kernel::ExprId id;
};

TEST(Expressions, DivisionRoundsDownAndOverflowIsNoticed) {
  kernel::Evaluator values;
  const auto value = [&](const std::string& text, std::int64_t a, std::int64_t b) {
    const Parsed parsed(text);
    values.bind(parsed.signature.pool, std::array{a, b}, 0);
    return values[parsed.id];
  };
  EXPECT_EQ(value("a / b", -7, 2), -4);
  EXPECT_EQ(value("a % b", -7, 2), 1);
  EXPECT_EQ(value("ceil(a / b) + 2 * min(a, b)", 7, 2), 8);
  EXPECT_FALSE(values.failed());
  value("a * b", std::int64_t{1} << 40, std::int64_t{1} << 40);
  EXPECT_TRUE(values.failed());
  value("a / b", 1, 0);
  EXPECT_TRUE(values.failed());
}

TEST(Expressions, RangesHoldEveryValueAndTextRoundTrips) {
  std::mt19937 random(1);
  const std::function<std::string(int)> make = [&](int depth) -> std::string {
    if (depth == 0) return std::array{"a", "b", "3", "7"}[random() % 4];
    const std::string left = make(depth - 1);
    switch (random() % 4) {
      case 0: return "(" + left + std::array{" / 3)", " % 5)"}[random() % 2];
      case 1: return std::array{"min(", "max("}[random() % 2] + left + ", " + make(depth - 1) + ")";
      default:
        return "(" + left + std::array{" + ", " - ", " * ", " < ", " == "}[random() % 5] + make(depth - 1) +
               ")";
    }
  };
  for (int trial = 0; trial < 300; ++trial) {
    const Parsed parsed(make(3));
    const Parsed again(kernel::print_expression(parsed.signature, parsed.id));
    kernel::Evaluator ranges;
    ranges.bind(parsed.signature.pool, std::array<std::int64_t, 2>{}, kernel::set_of(0) | kernel::set_of(1));
    ranges.set_index(0, {0, 6});
    ranges.set_index(1, {2, 5});
    const kernel::Interval range = ranges.range(parsed.id);
    for (std::int64_t a = 0; a <= 6; ++a) {
      for (std::int64_t b = 2; b <= 5; ++b) {
        kernel::Evaluator exact;
        exact.bind(again.signature.pool, std::array{a, b}, 0);
        ranges.set_index(0, {a, a});
        ranges.set_index(1, {b, b});
        ASSERT_EQ(exact[again.id], ranges.range(parsed.id).low);
        ASSERT_GE(exact[again.id], range.low);
        ASSERT_LE(exact[again.id], range.high);
      }
    }
  }
}

}  // namespace
}  // namespace tcosim::test
