#include "tcosim/system/collective.hpp"

#include "support/support.hpp"

namespace tcosim::test {
namespace {

using enum CollectiveOp;

/// Links move 1,000 bytes a microsecond after 1 us, and DRAM 100,000.
double microseconds(const Collective& call, const std::string& methods, const std::string& changes = "") {
  const Chip chip =
      toy_systolic("links.count=2,links.bandwidth=1 GB/s,links.efficiency=0.5,links.latency=1 us" + changes)
          .chip;
  const Software software = parse_software({"s.yaml", "collectives: [" + methods + "]"});
  const double copy = 2 * call.bytes.value / static_cast<double>(call.ranks) / 100'000;
  return collective_time(call, chip, collective_methods(chip, &software)).value * 1e6 - copy;
}

TEST(Collective, EachAlgorithmByHand) {
  const auto by = [](const std::string& algorithm, CollectiveOp op) {
    return microseconds({op, 8, Bytes{8000}}, "{name: x, algorithm: " + algorithm + "}",
                        ",links.reduce_in_switch=true");
  };
  EXPECT_NEAR(by("ring", AllReduce), 14 + 14, 1e-9);
  EXPECT_NEAR(by("ring", AllGather), 7 + 7, 1e-9);
  EXPECT_NEAR(by("ring", ReduceScatter), 7 + 7, 1e-9);
  EXPECT_NEAR(by("tree", AllReduce), 6 + 16, 1e-9);
  EXPECT_NEAR(by("one_shot", AllReduce), 1 + 56, 1e-9);
  EXPECT_NEAR(by("one_shot", AllToAll), 1 + 7, 1e-9);
  EXPECT_NEAR(by("two_shot", AllReduce), 2 + 14, 1e-9);
  EXPECT_NEAR(by("switch", AllReduce), 2 + 9, 1e-9);
}

TEST(Collective, TheFastestProtocolThatAppliesWins) {
  const std::string protocols =
      "{name: quick, algorithm: ring, payload: 0.5, start_cycles: 2000, most_bytes: 1 MB},"
      "{name: wide, algorithm: ring, trips: 3, handshake: 20 us},"
      "{name: absent, algorithm: switch}, {name: other, for: all_gather, algorithm: one_shot}";
  EXPECT_NEAR(microseconds({AllReduce, 2, Bytes{1000}}, protocols), 2 + 2 + 2, 1e-9);
  EXPECT_NEAR(microseconds({AllReduce, 2, Bytes{100'000}}, protocols), 20 + 6 + 100, 1e-9);
  EXPECT_THAT(failure_of<Infeasible>([&] { microseconds({AllToAll, 2, Bytes{8}}, protocols); }),
              HasSubstr("no all_to_all"));
}

TEST(Collective, WithNoSoftwareAnyAlgorithmMayRunButLinksAreNeeded) {
  EXPECT_NEAR(microseconds({AllReduce, 8, Bytes{8}}, ""), 1 + 0.056, 1e-9);
  EXPECT_THAT(
      failure_of<Infeasible>([] { collective_time({AllReduce, 2, Bytes{8}}, toy_systolic().chip, {}); }),
      HasSubstr("no links"));
}

}  // namespace
}  // namespace tcosim::test
