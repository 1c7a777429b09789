#include "tcosim/system/network/collective.hpp"

#include "helpers/support.hpp"
#include "tcosim/system/network/expert_exchange.hpp"

namespace tcosim::test {
namespace {

using enum engine::CollectiveOp;

hardware::Chip with_changes(hardware::Chip chip, const std::string& changes) {
  if (!changes.empty()) hardware::chip_keys(chip).assign(settings(changes.substr(1)));
  return chip;
}

/// Links move 1,000 bytes a microsecond after 1 us, the network 100 after 10 us, and DRAM 100,000.
double microseconds(const engine::Collective& call, const std::string& methods,
                    const std::string& changes = "") {
  const hardware::Chip chip = with_changes(
      keys_of(toy_systolic(
          "links.count=2,links.bandwidth=1 GB/s,links.efficiency=0.5,links.latency=1 "
          "us,links.topology=switch,"
          "links.domain=8,network.bandwidth=100 MB/s,network.efficiency=1,network.latency=10 us")),
      changes);
  const engine::Software software = engine::parse_software({"s.yaml", "collectives: [" + methods + "]"});
  const double copy = 2 * call.bytes.value / static_cast<double>(call.ranks) / 100'000;
  return system::collective_time(call, chip, engine::SuitedSoftware(&software, chip).collectives)
                 .or_throw()
                 .value *
             1e6 -
         copy;
}

TEST(Collective, EachAlgorithmByHand) {
  const auto by = [](const std::string& algorithm, engine::CollectiveOp op) {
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
  EXPECT_THAT(failure_of<InfeasibleError>([&] { microseconds({AllToAll, 2, Bytes{8}}, protocols); }),
              HasSubstr("no all_to_all"));
}

TEST(Collective, WithNoSoftwareAnyAlgorithmMayRun) {
  EXPECT_NEAR(microseconds({AllReduce, 8, Bytes{8}}, ""), 1 + 0.056, 1e-9);
}

const std::string ring = "{name: x, algorithm: ring}";
const std::string direct = "{name: x, algorithm: one_shot}";

TEST(Collective, AHandEstimateOfARing) {
  // 2 x 7/8 x 100 MB at 50 GB/s, and 14 latencies.
  EXPECT_NEAR(microseconds({AllReduce, 8, Bytes{1e8}}, ring, ",links.bandwidth=50 GB/s,links.topology=ring"),
              3500 + 14, 1e-6);
}

TEST(Collective, ToriAndMeshesByHand) {
  const std::string torus = ",links.count=4,links.topology=torus,links.domain=64";
  // A 4 x 4 torus has two rings of four, on all its links. If its sides do not close, half of those are of
  // use.
  EXPECT_NEAR(microseconds({AllReduce, 16, Bytes{16'000}}, ring, torus), 12 + 15, 1e-9);
  EXPECT_NEAR(microseconds({AllReduce, 16, Bytes{16'000}}, ring, torus + ",links.wrap=8"), 12 + 30, 1e-9);
  // The other 15 chips are 32 hops away in all, and 4 at most.
  EXPECT_NEAR(microseconds({AllToAll, 16, Bytes{16'000}}, direct, torus), 4 + 32 * 1000 / 2000.0, 1e-9);
  EXPECT_NEAR(microseconds({Send, 16, Bytes{1000}}, direct, torus), 1 + 2, 1e-9);
  // Eight chips of a 4 x 4 torus fill one axis, and so have three of their four links.
  EXPECT_NEAR(
      microseconds({AllReduce, 8, Bytes{48'000}}, ring,
                   ",links.count=4,links.topology=torus,links.domain=16,links.sides.x=4,links.sides.y=4"),
      8 + 56, 1e-9);
  // Eight chips of a mesh of 64 leave one of their six links to the others.
  const auto on_mesh = [](int domain) {
    return microseconds({AllGather, 8, Bytes{8e9}}, ring,
                        fmt::format(",links.count=6,links.topology=mesh,links.domain={}", domain));
  };
  EXPECT_NEAR(on_mesh(64) / on_mesh(8), 6.0 / 5, 0.01);
  // Two chips of a mesh of eight share one link of seven.
  EXPECT_NEAR(microseconds({AllGather, 2, Bytes{2000}}, ring, ",links.count=7,links.topology=mesh"), 1 + 2,
              1e-9);
}

TEST(Collective, GroupsBeyondTheLinksUseTheNetwork) {
  // Within each node, and then on an eighth of the bytes among four nodes.
  EXPECT_NEAR(microseconds({AllReduce, 32, Bytes{8000}}, ring), (14 + 14) + (6 * 10 + 15), 1e-9);
  // One chip of each node, or chips with no links at all.
  EXPECT_NEAR(microseconds({AllReduce, 4, Bytes{8000}, 8}, ring), 6 * 10 + 120, 1e-9);
  EXPECT_NEAR(microseconds({AllReduce, 4, Bytes{8000}}, ring, ",links.count=0"), 6 * 10 + 120, 1e-9);
}

TEST(Collective, CrossesAsManyTiersAsTheChipHas) {
  hardware::Chip chip = keys_of(toy_systolic());
  const auto tier = [](double bytes_per_us, std::optional<std::int64_t> domain) {
    return hardware::NetworkTier{
        1, Bandwidth{bytes_per_us * 1e6}, 1, Seconds{}, hardware::Topology::Switch, false, domain};
  };
  chip.network.tiers = {tier(1000, 2), tier(100, 4), tier(10, std::nullopt)};
  const engine::Software software =
      engine::parse_software({"s.yaml", "collectives: [{name: x, algorithm: ring}]"});
  const Seconds time = system::collective_time({AllReduce, 8, Bytes{8000}}, chip,
                                               engine::SuitedSoftware(&software, chip).collectives)
                           .or_throw();
  // Pairs exchange 8,000, 4,000 and 2,000 bytes, and DRAM copies 2,000.
  EXPECT_NEAR(time.value * 1e6, 8 + 40 + 200 + 0.02, 1e-9);
}

TEST(Exchange, ATokenReachesFewerTargetsThanItPicksExperts) {
  for (const auto& [targets, reached] : {std::pair{4, 3.61}, {8, 5.29}, {32, 7.27}})
    EXPECT_NEAR(system::targets_reached({8, 256}, targets), reached, 0.005);
}

TEST(Exchange, EachMethodByHand) {
  const auto by = [](const std::string& method, std::int64_t ranks) {
    // The helper takes off the copy through DRAM, which the direct methods do not have.
    return microseconds({Dispatch, ranks, Bytes{1000}, 1, {8, 256}}, "{name: x, algorithm: " + method + "}") +
           0.02 / ranks;
  };
  EXPECT_NEAR(by("per_expert", 8), 1 + 8 * 7 / 8.0, 1e-6);
  EXPECT_NEAR(by("per_rank", 8), 1 + 5.29 * 7 / 8, 0.01);
  // Three quarters of the copies cross the network, which is ten times slower.
  EXPECT_NEAR(by("per_expert", 32), 10 + 8 * 0.75 * 10, 1e-6);
  EXPECT_NEAR(by("per_node", 32), 10 + 1 + 3.61 * 0.75 * 10, 0.05);
  EXPECT_NEAR(by("per_expert, bits: 8", 8), 1 + 3.5, 1e-6);
  EXPECT_NEAR(by("per_expert, bytes_per_cycle: 1", 8), 1 + 8, 1e-6);
  // An all-gather of all eight chips' tokens; and with no method of its own, an all-to-all of eight copies.
  EXPECT_NEAR(by("gather}, {name: y, algorithm: ring", 8), 7 + 7 + 0.02, 1e-6);
  EXPECT_NEAR(by("one_shot", 8), 1 + 7 + 0.02, 1e-6);
}

TEST(Collective, AMethodKeepsToItsScope) {
  const auto time = [](const std::string& scope, std::int64_t ranks) {
    return microseconds({AllReduce, ranks, Bytes{8}},
                        "{name: x, algorithm: ring}, {name: y, algorithm: one_shot, scope: " + scope + "}");
  };
  EXPECT_NEAR(time("domain", 8), 1, 0.1);
  EXPECT_NEAR(time("network", 8), 14, 0.1);
  EXPECT_NEAR(time("domain", 32), 14 + 60, 0.1);
  EXPECT_NEAR(time("network", 32), 14 + 10, 0.1);
}

TEST(Collective, NcclsTreeKeepsASmallSumOnManyNodesShort) {
  const hardware::Chip h100 = chip("h100-sxm5").chip;
  const engine::Software nccl = engine::load_software({"nccl"});
  const Seconds time = system::collective_time({AllReduce, 1024, Bytes{32'768}}, h100,
                                               engine::SuitedSoftware(&nccl, h100).collectives)
                           .or_throw();
  // NCCL's own model gives 85 us.
  EXPECT_NEAR(time.value * 1e6, 85, 10);
}

}  // namespace
}  // namespace tcosim::test
