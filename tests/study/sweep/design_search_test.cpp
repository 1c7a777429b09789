#include "tcosim/study/sweep/design_search.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "helpers/support.hpp"
#include "tcosim/study/sweep/pareto_front.hpp"

namespace tcosim::test {
namespace {

study::DesignResult point(double worth, double response, double watts) {
  return {.is_simulated = true,
          .performances = {{.response = Seconds{response}}},
          .score = {.perf = worth, .tco = Dollars{1}, .system_tdp = Watts{watts}}};
}

/// Searches a cube in which `land` gives each design's result from its coordinates, each from 0 to 1.
template <class Land>
std::vector<study::DesignResult> search_cube(std::size_t side, study::SearchPlan plan, Land land) {
  const study::KeySpace space{{{.size = side}, {.size = side}, {.size = side}}};
  return study::search_designs({.families = {{.space = space}}, .search = plan},
                               [&](std::span<const study::DesignId> batch) {
                                 std::vector<study::DesignResult> results;
                                 for (const study::DesignId id : batch) {
                                   const auto along = [&](std::size_t axis) {
                                     return space.position(id.variation, axis) / (side - 1.0);
                                   };
                                   results.emplace_back(land(along(0), along(1), along(2))).id = id;
                                 }
                                 return results;
                               });
}

TEST(DesignSearch, ClimbsARidgeAmongABillionDesignsWithinItsBudget) {
  // The top is 1, at (0.3, 0.6, 0.8), and a part of the cube is ruled out.
  const auto ridge = [](double x, double y, double z) {
    if (x + z > 1.2) return study::DesignResult{.reason = "too large"};
    return point(1 / (1 + 20 * std::pow(2 * x - y, 2) + 5 * std::pow(y - 0.6, 2) + 9 * std::pow(z - 0.8, 2)),
                 1, 1);
  };
  for (const std::int64_t seed : {1, 2, 3, 4, 5}) {
    const std::vector<study::DesignResult> results = search_cube(1000, {500, seed}, ridge);
    double best = 0;
    std::set<study::DesignId> seen;
    for (const study::DesignResult& result : results) {
      best = std::max(best, result.score.perf);
      EXPECT_TRUE(seen.insert(result.id).second);
    }
    EXPECT_GT(best, 0.99) << seed;
    EXPECT_EQ(std::ranges::count_if(results, &study::DesignResult::is_simulated), 500);
    EXPECT_EQ(results[0].id, study::DesignId{});
  }
}

TEST(DesignSearch, FindsItsWayToAFeasibleMillionth) {
  const auto corner = [](double x, double y, double z) {
    const double excess = (std::abs(x - 0.4) + std::abs(y - 0.7) + std::abs(z - 0.2)) / 0.009;
    return excess > 1 ? study::DesignResult{.reason = "too large", .excess = excess} : point(1 + x, 1, 1);
  };
  for (const std::int64_t seed : {1, 2, 3})
    EXPECT_EQ(
        std::ranges::count_if(search_cube(1000, {100, seed}, corner), &study::DesignResult::is_simulated),
        100);
}

TEST(DesignSearch, EndsWhenNothingIsFeasibleOrLeft) {
  const auto nothing = [](double /*x*/, double /*y*/, double /*z*/) {
    return study::DesignResult{.reason = "no"};
  };
  EXPECT_EQ(search_cube(1000, {10}, nothing).size(), 200);
  EXPECT_EQ(search_cube(9, {100}, nothing).size(), 729);
}

TEST(DesignSearch, SpreadsAlongAFront) {
  // Worth is bought with time along x, and the front lies where y and z are a half.
  const auto trade = [](double x, double y, double z) {
    const double waste = 1 + std::abs(y - 0.5) + std::abs(z - 0.5);
    return point((1 + x) / waste, (1 + x) * waste, waste);
  };
  std::vector<study::DesignResult> results = search_cube(21, {600, 1, study::Goal::Pareto}, trade);
  study::mark_front(results);
  EXPECT_GE(std::ranges::count_if(results,
                                  [](const study::DesignResult& result) {
                                    return result.is_on_front && result.score.system_tdp.value == 1;
                                  }),
            19);
}

TEST(Front, AgreesWithComparingEveryPair) {
  std::mt19937 random(5);
  std::vector<study::DesignResult> designs(300);
  for (study::DesignResult& design : designs) {
    const double time = random() % 6;
    const double watts = random() % 6;
    design = point(time + watts + random() % 3, time, watts);
  }
  study::mark_front(designs);
  const auto costs = [](const study::DesignResult& of) {
    return std::array{-of.score.perf, of.response().value, of.score.system_tdp.value};
  };
  for (const study::DesignResult& design : designs)
    EXPECT_EQ(design.is_on_front, std::ranges::none_of(designs, [&](const study::DesignResult& other) {
                return costs(other) != costs(design) &&
                       std::ranges::equal(costs(other), costs(design), std::less_equal{});
              }));
}

}  // namespace
}  // namespace tcosim::test
