#include "tcosim/cost/ownership.hpp"

#include <algorithm>

#include "support/support.hpp"

namespace tcosim::test {
namespace {

Ownership own(const ChipDescription& design, const std::string& site = "", std::optional<Watts> power = {}) {
  return cost_to_own(design, Silicon(design), make_datacenter(settings(site)), power);
}

TEST(Ownership, ABoughtChipByHand) {
  const Ownership h100 =
      own(chip("h100-sxm5", "host.price=8000 USD,network.bandwidth=20 GB/s,host.power=800 W"),
          "years=3,electricity=0.1 USD/kWh,pue=1.5,provisioning=2 USD/W/year,upkeep=0.01,mean_power=0.5",
          Watts{450});
  EXPECT_DOUBLE_EQ(h100.capex.value, 28'000 + 1000 + 20 * 60);
  const double yearly = 0.5 * 8760 * 0.1 * 1.5 + 800 * 2 + 302;
  EXPECT_NEAR(h100.yearly_opex.value, yearly, 1e-6);
  EXPECT_NEAR(h100.tco.value, 30'200 + 3 * yearly, 1e-6);
}

TEST(Ownership, SwitchesCostByTheTier) {
  const auto more = [](const std::string& name, const std::string& change) {
    return (own(chip(name, change)).capex - own(chip(name)).capex).value;
  };
  EXPECT_NEAR(more("tpu-v5e", "links.topology=switch,links.domain=4"), 2 * 200, 1e-6);
  EXPECT_NEAR(more("tpu-v5e", "links.topology=switch"), 2 * 2 * 200, 1e-6);
  EXPECT_NEAR(more("h100-sxm5", "links.domain=72"), 2 * 450, 1e-6);
}

TEST(Ownership, AnH100AgreesWithAnalystsAndSurveys) {
  const Ownership h100 = own(chip("h100-sxm5"));
  EXPECT_NEAR(h100.build.die.value, 695.31, 0.01);
  EXPECT_NEAR(h100.build.total().value, 3320, 0.15 * 3320);
  EXPECT_NEAR(h100.tco.value / (3 * 8760), 1.5, 0.3);
}

TEST(Ownership, ABuiltChipPaysMarginAndItsShareOfTheDesign) {
  const Ownership few = own(chip("tpu-v5e", "volume=1000"));
  const Ownership many = own(chip("tpu-v5e", "volume=1000000"));
  EXPECT_NEAR((few.capex - many.capex).value, 542e6 / 1000 - 542, 1e-6);
  EXPECT_EQ(few.yearly_opex, many.yearly_opex);
  EXPECT_NEAR(many.capex.value, many.build.total().value / 0.45 + (300 + 0.8 * 200) + 1500 + 1500 + 542,
              1e-6);
}

TEST(Ownership, AChangedBoughtChipIsPricedByItsBuildCostUnlessItGetsAVolume) {
  const Ownership real = own(chip("h100-sxm5"));
  const Ownership half = own(chip("h100-sxm5", "cores=66"));
  EXPECT_TRUE(half.is_bought);
  EXPECT_DOUBLE_EQ(half.capex_lines[0].amount.value, 28'000 * (half.build.total() / real.build.total()));
  EXPECT_FALSE(own(chip("h100-sxm5", "volume=100000")).is_bought);
  EXPECT_EQ(own(chip("tpu-v5e", "cores=2,price=5000 USD")).capex_lines[0].amount, Dollars{5000});
  EXPECT_THAT(failure_of([] { own({.chip = toy_systolic().chip, .settings = settings("cores=1")}); }),
              HasSubstr("neither a 'price' nor a 'volume'"));
}

TEST(Ownership, SeveralDiesYieldBetterButNeedLinksAndAnInterposer) {
  const Ownership one = own(chip("l40s"));
  const Ownership two = own(chip("l40s", "dies=2"));
  EXPECT_GT(two.build.yield, one.build.yield);
  EXPECT_GT(two.build.total(), one.build.total());
  // Two dies of 800 mm2, on wafers of 16,988 USD.
  EXPECT_NEAR(own(chip("b200")).build.die.value,
              2 * 16'988 / (dies_per_wafer(Area{800}) * die_yield(Area{800}, 0.11, 10)), 1e-6);
}

/// Every key is a resource, which must cost something, unless it is listed here.
bool is_free(const std::string& path) {
  const auto starts = [&](const char* prefix) { return path.starts_with(prefix); };
  const std::array timing{"launch",
                          "core.latency.",
                          "core.matrix.efficiency",
                          "core.matrix.instruction.",
                          "core.sync_cycles",
                          "core.dma.setup_cycles",
                          "core.dma.granule",
                          "core.warp_size",
                          "core.registers.per_thread",
                          "on_chip.usable",
                          "on_chip.latency_cycles",
                          "dram.efficiency",
                          "dram.latency",
                          "network.efficiency",
                          "network.latency",
                          "links.wrap",

                          "core.emulated_fp64",
                          "standing_power",
                          "dram_energy",

                          "core.matrix.load_efficiency",
                          "core.matrix.partial_loads",
                          "core.matrix.fixed_folds",
                          "core.lane_efficiency",
                          "core.dma.load_efficiency",
                          "core.dma.store_efficiency",
                          "on_chip.efficiency",
                          "links.efficiency",
                          "links.latency",
                          "switching_energy"};
  return std::ranges::any_of(timing, starts);
}

TEST(Ownership, EveryResourceCostsAndTimingConstantsDoNot) {
  for (const char* name : {"tpu-v4i", "a100-sxm4-80gb"}) {
    // Shrunk, so that doubling anything stays within the limits.
    ChipDescription base =
        chip(name, "process=5 nm,dram.type=hbm3e,dram.size=36 GiB,dram.bandwidth=1000 GB/s,clock=1.2 GHz");
    const Dollars before = own(base).tco;
    const Keys keys = chip_keys(base.chip);
    for (const Key& key : keys.all()) {
      if (!key.scope.empty() && key.scope != name_of(base.chip.core.style)) continue;
      if (std::ranges::count(std::array<std::string, 7>{"version", "dies", "die_area", "tdp", "price",
                                                        "volume", "host.chips"},
                             key.path) > 0)
        continue;
      if (key.path == "spare_cores" || key.path == "rent" || key.path == "nre" ||
          key.path.starts_with("maturity."))
        continue;
      if (std::holds_alternative<bool*>(key.target) && key.value() == "true" && !is_free(key.path)) {
        EXPECT_LT(own(base.with({{key.path, "false"}})).tco, before) << key.path;
      }
      EXPECT_TRUE(key.fit_high == 0 || is_free(key.path)) << "a fit would change a cost: " << key.path;
      if (!key.is_numeric() || key.path == "links.domain") continue;
      const double value = key.number({.text = key.value()});
      const bool is_whole = std::holds_alternative<std::int64_t*>(key.target);
      // A cheaper instruction takes more units.
      const double more = key.path.starts_with("core.issue.") ? (value > 0 ? value / 2 : 1)
                          : is_whole                          ? value + 1
                                     : std::min(key.most, value > 0 ? value * 1.3 : 1);
      const Dollars after = own(base.with({{key.path, key.spell(more)}})).tco;
      EXPECT_TRUE(is_free(key.path) ? after == before : after > before) << name << ": " << key.path;
    }
  }
}

}  // namespace
}  // namespace tcosim::test
