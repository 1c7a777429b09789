#include "tcosim/study/tco/fleet.hpp"

#include "helpers/support.hpp"
#include "tcosim/study/tco/life.hpp"
#include "tcosim/study/tco/load_response.hpp"

namespace tcosim::test {
namespace {

/// Replicas of four chips do 100 a second on average, and 50 on their worst day. A server has eight chips of
/// 1 kW, a rack takes three servers, and a tenth is spare.
study::Fleet fleet_for(const study::Demand& demand, const std::string& datacenter = "",
                       bool is_rented = false) {
  std::array services{study::Service{.pools = {{0, 4}}, .mean = 100, .least = 50}};
  std::array stocks{study::ChipInventory{Watts{1000}, 8, is_rented}};
  return study::size_fleet(
      demand, study::make_datacenter(settings("spares=0.1,rack_power=30 kW" + datacenter)), services, stocks);
}

TEST(Fleet, MeetsThePeakOnItsWorstDayInWholeServers) {
  const study::Fleet fleet = fleet_for({.rate = 1000, .peak = 1.5});
  EXPECT_EQ(fleet.replicas, 30);
  EXPECT_EQ(fleet.chips, 136) << "120 and 12 spares";
  EXPECT_EQ(fleet.servers, 17);
  EXPECT_EQ(fleet.racks, 6);
  EXPECT_EQ(fleet.power, Watts{136'000});
  EXPECT_EQ(fleet.delivered, 1000);
  EXPECT_EQ(fleet_for({.rate = 1000, .peak = 1.5}, "", true).chips, 120);
  EXPECT_FALSE(fleet_for({.rate = 1000, .peak = 1.5, .power_budget = Watts{135'000}}).is_within_budget);
}

TEST(Fleet, FillsAPowerBudget) {
  // Twelve servers have 96 chips, of which 87 may work.
  const study::Fleet fleet = fleet_for({.power_budget = Watts{103'000}}, ",utilisation=0.5");
  EXPECT_EQ(fleet.servers, 12);
  EXPECT_EQ(fleet.replicas, 21);
  EXPECT_DOUBLE_EQ(fleet.delivered, 1050);
  EXPECT_TRUE(fleet.is_within_budget);
  EXPECT_FALSE(fleet_for({.power_budget = Watts{7999}}).is_within_budget);
}

TEST(Fleet, DoesWorkByItsDeadlineOrWithinItsLife) {
  // Ten replicas would do. Their 44 chips take six servers, which hold no eleventh.
  EXPECT_EQ(fleet_for({.work = 1000 * 86'400, .deadline = one_day}).replicas, 10);
  // Two replicas take two servers, which hold a third.
  EXPECT_EQ(fleet_for({.work = 150 * 86'400, .deadline = one_day}).replicas, 3);
  EXPECT_EQ(fleet_for({.work = 1000 * 3 * one_year.value}).replicas, 10);
  EXPECT_EQ(fleet_for({.work = 1000 * 3 * one_year.value}, ",utilisation=0.5").replicas, 20);
}

TEST(Fleet, GivesEachWorkloadOfAMixItsOwnReplicas) {
  std::array services{study::Service{.pools = {{0, 1}}, .weight = 3, .mean = 10, .least = 10},
                      study::Service{.pools = {{0, 2}, {1, 1}}, .weight = 1, .mean = 20, .least = 20}};
  std::array stocks{study::ChipInventory{Watts{100}, 4}, study::ChipInventory{Watts{500}, 2}};
  const study::Fleet fleet = study::size_fleet(
      {.rate = 50, .peak = 1}, study::make_datacenter(settings("spares=0")), services, stocks);
  EXPECT_EQ(fleet.replicas, 15 + 3);
  EXPECT_EQ(stocks[0].owned, 24);
  EXPECT_EQ(stocks[1].owned, 4);
  EXPECT_DOUBLE_EQ(services[1].utilisation, 2.5 / 3);
}

TEST(Life, TheMeanShareIsTheIntegralOfItsGrowth) {
  for (const study::SoftwareShare share :
       {study::SoftwareShare{0.5, 0.5, 0.85}, {0.2, 0.1, 1}, {0.7, 0, 1}, {0.9, 1, 0.9}}) {
    for (const double growth : {0.0, 0.5}) {
      double sum = 0;
      for (int day = 0; day < 3000; ++day) {
        const double years = (day + 0.5) / 1000;
        sum += std::min(share.ceiling, share.first * std::pow(1 + share.gain, years)) /
               std::pow(1 + growth, years);
      }
      const auto at = [&](double years) { return share.at(years); };
      EXPECT_NEAR(study::speed_over(3, share.years_to_mature(), growth, at).mean, sum / 3000, 1e-4);
      EXPECT_TRUE(growth > 0 || std::abs(share.mean(3) - sum / 3000) < 1e-6);
    }
  }
}

TEST(Life, OnlyAChipAsItShipsHasItsMakersSoftware) {
  const auto shares = [](const std::string& name, const std::string& changes, bool runs_libraries = false) {
    const study::SoftwareShare share = study::software_share(
        study::ChipCost(chip(name, changes)), runs_libraries ? std::nullopt : std::optional(1.0));
    return std::pair{share.at(0), share.at(10)};
  };
  const double shipped = chip("h100-sxm5").chip.commercial.maturity.shipped.value_or(0);
  EXPECT_EQ(shares("h100-sxm5", "cores=100"), std::pair(shipped, shipped));
  EXPECT_EQ(shares("h100-sxm5", "volume=1000"), std::pair(0.5, 0.85));
  EXPECT_EQ(shares("tpu-v5e", "cores=2"), std::pair(0.5, 0.85));
  EXPECT_EQ(shares("tpu-v5e", "volume=1000,cores=1,network.bandwidth=1 GB/s"), shares("tpu-v5e", ""));
  EXPECT_EQ(shares("h100-sxm5", "maturity.share=1", true), std::pair(1.0, 1.0));
  EXPECT_EQ(shares("tpu-v5e", "cores=2,maturity.share=1"), std::pair(1.0, 1.0));
  EXPECT_EQ(shares("h100-sxm5", "", true), std::pair(1.0, 1.0));
  EXPECT_EQ(shares("tpu-v5e", "cores=2", true), std::pair(0.5 / 0.85, 1.0));
}

TEST(Life, BoughtChipsImproveWhileANewDesignIsAwaited) {
  const study::ProjectTimeline timeline{
      .lead_time = one_year * 1.5, .respin = {0.5, one_year}, .bought_gain = 0.5};
  const study::ChipCost bought(chip("h100-sxm5"));
  const study::ChipCost built(chip("tpu-v5e", "cores=2"));
  EXPECT_DOUBLE_EQ(timeline.speed_on_arrival(bought), 1.5 * 1.5);
  EXPECT_DOUBLE_EQ(timeline.speed_on_arrival(built), 1);
  EXPECT_EQ(timeline.respins(built), Dollars{11e6});
  EXPECT_EQ(timeline.respins(bought), Dollars{});
  EXPECT_DOUBLE_EQ(
      (study::ProjectTimeline{.lead_time = one_year, .workload_growth = 1}.speed_on_arrival(built)), 0.5);
  EXPECT_DOUBLE_EQ(study::speed_over(3, 0, 1, [](double) { return 1.0; }).least, 1 / 8.0);
}

TEST(Life, BetterSoftwareFreesChipsThatTheDemandNeverNeedsAgain) {
  // Speed doubles over the first year, so the need falls as 2^-t, whose mean over that year is 1 / (2 ln 2).
  const auto doubling = [](double years) { return std::exp2(years); };
  EXPECT_NEAR(study::speed_over(3, 1, 0, doubling).kept, (0.5 / std::log(2) + 2 * 0.5) / 3, 1e-4);
  // If the work grows eightfold, the end needs the most, and no chip can go.
  EXPECT_NEAR(study::speed_over(3, 1, 1, doubling).kept, 1, 1e-12);
}

TEST(LoadResponse, IsProportionalUntilALatencyReachesItsTarget) {
  study::Performance job{.pools = {{.count = 1}}, .strain = 0.8};
  EXPECT_EQ(study::LoadResponse(job)(0.5), 0.5);
  job.other_speeds = {{0.4, 0.1}, {2, 4}};
  const study::LoadResponse response(job);
  EXPECT_NEAR(response(0.9), 0.9, 1e-12);
  EXPECT_NEAR(response(0.4), 0.1, 1e-12);
  // Halfway between 0.4 and 0.8 in the logarithm, and likewise between 1 and 2.
  EXPECT_NEAR(response(std::sqrt(0.32)), std::sqrt(0.08), 1e-12);
  EXPECT_NEAR(response(std::sqrt(2.0)), 2, 1e-12);
  EXPECT_NEAR(response(3), 6, 1e-12);
}

}  // namespace
}  // namespace tcosim::test
