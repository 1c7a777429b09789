#include "tcosim/study/tco/ownership.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

study::Ownership own(const hardware::ChipDescription& design, const std::string& changes = "",
                     std::optional<Watts> power = {}) {
  const study::ChipCost chip_cost(design);
  const study::Datacenter datacenter = study::make_datacenter(settings(changes));
  study::Usage usage = study::usual_usage(chip_cost, datacenter);
  usage.working_power = power.value_or(usage.working_power);
  return study::cost_to_own(chip_cost, datacenter, usage);
}

TEST(Ownership, ABoughtChipByHand) {
  const study::Ownership h100 = own(
      chip("h100-sxm5", "host.price=8000 USD,network.bandwidth=20 GB/s,host.power=800 W"),
      "electricity=0.1 USD/kWh,pue=1.5,facility.price=10 USD/W,provisioning=0.9 USD/W/year,"
      "staff=0.1 USD/W/year,upkeep=0.01,mean_power=0.5,utilisation=0.75,idle_power=0.125,carbon=200 g/kWh",
      Watts{450});
  EXPECT_DOUBLE_EQ(h100.capex.value, 28'000 + 1000 + 20 * 60);
  // 500 W at work, and 100 W for the other quarter of the time.
  const double kwh = 0.4 * 8760 * 1.5;
  const double yearly = kwh * 0.1 + 800 * 2 + 302;
  EXPECT_NEAR(h100.yearly_opex.value, yearly, 1e-6);
  EXPECT_NEAR(h100.tco.value, 30'200 + 3 * yearly, 1e-6);
  EXPECT_NEAR(h100.operating_carbon.value, 3 * kwh * 200, 1e-6);
}

TEST(Ownership, ElectricityForSevenHundredWatts) {
  const study::Ownership h100 =
      own(chip("h100-sxm5", "host.power=0"), "electricity=0.10 USD/kWh,pue=1.3,mean_power=1");
  EXPECT_NEAR(3 * h100.opex_lines[study::OpexLine::Electricity].value, 2391.48, 0.005);
}

TEST(Ownership, TheEightMegawattWarehouse) {
  // Hennessy and Patterson's 45,978 servers, each with its share of 8 MW and of a network of 12.81 million.
  constexpr double servers = 45'978;
  const study::Ownership server =
      own(chip("gemmini",
               fmt::format("price=1450 USD,tdp={} W,host.price=0,host.power=0,network.bandwidth={} GB/s",
                           8e6 / servers, 12.81e6 / servers / 60)),
          "base=warehouse");
  const auto monthly = [&](study::OpexLine line) { return server.opex_lines[line].value * servers / 12; };
  EXPECT_NEAR(monthly(study::OpexLine::Electricity), 474'208, 1);
  EXPECT_NEAR(monthly(study::OpexLine::Facility), 765'369 + 168'008, 2);
  EXPECT_NEAR(server.capex.value * servers / 36 + monthly(study::OpexLine::Capital), 1'998'103 + 295'005, 2);
  EXPECT_NEAR(server.tco.value * servers / 36, 3'786'103, 100);
  EXPECT_NEAR(server.tco.value * servers / 36, 3'800'000, 38'000) << "as printed";
}

TEST(Ownership, RentIsDueForTheHoursOfWorkUnlessItIsReserved) {
  const study::Ownership hourly = own(chip("h100-sxm5", "rent=$2/h"), "utilisation=0.5");
  EXPECT_EQ(hourly.capex.value, 0);
  EXPECT_NEAR(hourly.tco.value, 2 * 8760 * 0.5 * 3, 1e-6);
  EXPECT_NEAR(own(chip("h100-sxm5", "rent=$2/h,rent_reserved=true"), "utilisation=0.5").tco.value,
              2 * 8760 * 3, 1e-6);
}

TEST(Ownership, FollowsSystemPowerOverThePapersFiveChips) {
  std::array<std::array<double, 2>, 5> points{};
  std::array<double, 2> mean{};
  std::size_t next = 0;
  for (const char* name : {"t4", "tpu-v1", "tpu-v2", "tpu-v3", "tpu-v4i"}) {
    const study::Ownership one = own(chip(name, next == 0 ? "" : "volume=500000"));
    points[next++] = {one.system_tdp.value, one.tco.value};
    mean = {mean[0] + one.system_tdp.value / 5, mean[1] + one.tco.value / 5};
  }
  const auto moment = [&](int a, int b) {
    double sum = 0;
    for (const auto& point : points) sum += (point[a] - mean[a]) * (point[b] - mean[b]);
    return sum;
  };
  EXPECT_GT(moment(0, 1) / std::sqrt(moment(0, 0) * moment(1, 1)), 0.95);
}

TEST(Ownership, ASiteMustCoolAndPowerTheChip) {
  const auto refusal = [](const std::string& name, const std::string& datacenter,
                          const std::string& changes = "") {
    const hardware::ChipDescription design = chip(name, changes);
    return reason_of(study::check_ownable(hardware::Silicon(design), study::ChipCost(design),
                                          study::make_datacenter(settings(datacenter))));
  };
  EXPECT_THAT(refusal("h100-sxm5", "base=edge"), HasSubstr("700 W is over the 280 W that air cools"));
  EXPECT_THAT(refusal("b200", "cooling.liquid=900 W"), HasSubstr("900 W that liquid cools"));
  EXPECT_THAT(refusal("h100-sxm5", "rack_power=10 kW"), HasSubstr("10.2 kW, over a rack's 10 kW"));
  EXPECT_EQ(refusal("tpu-v4i", "base=edge"), "feasible");
  EXPECT_EQ(refusal("h100-sxm5", "base=edge", "rent=2 USD/h"), "feasible");
  EXPECT_EQ(own(chip("h100-sxm5")).capex_lines[study::CapexLine::Liquid].value, 0);
  EXPECT_DOUBLE_EQ(own(chip("b200")).capex_lines[study::CapexLine::Liquid].value, 1000);
}

/// What TPU v5e's torus of 256 pays for the links that leave a square rack of 72.
double torus_optics() { return 200 * 8 * (1 - 72.0 / 256) / std::sqrt(72); }

TEST(Ownership, SwitchesCostByTheTier) {
  const auto more = [](const std::string& name, const std::string& change) {
    return (own(chip(name, change)).capex - own(chip(name).as_built()).capex).value;
  };
  EXPECT_NEAR(more("tpu-v5e", "links.topology=switch,links.domain=4"), 2 * 200 - torus_optics(), 1e-6);
  EXPECT_NEAR(more("tpu-v5e", "links.topology=switch,links.domain=64"), 2 * 2 * 200 - torus_optics(), 1e-6);
  EXPECT_NEAR(more("h100-sxm5", "links.domain=72"), 2 * 450, 1e-6);
}

TEST(Ownership, AnH100AgreesWithAnalystsAndSurveys) {
  const study::Ownership h100 = own(chip("h100-sxm5"));
  EXPECT_NEAR(own(chip("h100-sxm5", "spare_cores=0,die_area=814 mm2")).build.die.value, 695.31, 0.01);
  EXPECT_LT(h100.build.die.value, 500) << "spare cores rescue dies";
  EXPECT_NEAR(h100.build.total().value, 3320, 0.15 * 3320);
  EXPECT_NEAR(h100.tco.value / (3 * 8760), 1.5, 0.3);
}

TEST(Ownership, ABuiltChipPaysMarginAndItsShareOfTheDesign) {
  const study::Ownership few = own(chip("tpu-v5e", "volume=1000"));
  const study::Ownership many = own(chip("tpu-v5e", "volume=1000000"));
  EXPECT_NEAR((few.capex - many.capex).value, 542e6 / 1000 - 542, 1e-6);
  EXPECT_NEAR((own(chip("tpu-v5e", "volume=1000,nre=42e6 USD")).capex - few.capex).value, -500e6 / 1000,
              1e-6);
  EXPECT_EQ(few.yearly_opex, many.yearly_opex);
  EXPECT_NEAR(many.capex.value,
              many.build.total().value / 0.45 + (300 + 0.8 * 200) + 1500 + 60 * 3.125 + 542 + torus_optics(),
              1e-6);
}

TEST(Ownership, AChangedBoughtChipIsPricedByItsBuildCostUnlessItGetsAVolume) {
  const study::Ownership real = own(chip("h100-sxm5"));
  const study::Ownership half = own(chip("h100-sxm5", "cores=66"));
  EXPECT_DOUBLE_EQ(half.capex_lines[study::CapexLine::Price].value,
                   28'000 * (half.build.total() / real.build.total()));
  EXPECT_EQ(own(chip("h100-sxm5", "volume=100000")).capex_lines[study::CapexLine::Price].value, 0);
  EXPECT_EQ(own(chip("tpu-v5e", "cores=2,price=5000 USD")).capex_lines[study::CapexLine::Price],
            Dollars{5000});
  EXPECT_THAT(failure_of([] {
                hardware::ChipDescription unpaid = chip("tpu-v5e").as_built();
                unpaid.chip.commercial.volume.reset();
                own(unpaid);
              }),
              HasSubstr("neither a 'price' nor a 'volume'"));
}

TEST(Ownership, SeveralDiesYieldBetterButNeedLinksAndAnInterposer) {
  const study::Ownership one = own(chip("l40s", "spare_cores=0"));
  const study::Ownership two = own(chip("l40s", "spare_cores=0,dies=2"));
  EXPECT_GT(two.build.yield, one.build.yield);
  EXPECT_GT(two.build.total(), one.build.total());
  // Two dies of 800 mm2, on wafers of 16,988 USD.
  EXPECT_NEAR(own(chip("b200", "spare_cores=0,die_area=1600 mm2")).build.die.value,
              2 * 16'988 / (hardware::dies_per_wafer(Area{800}) * hardware::die_yield(Area{800}, 0.11, 10)),
              1e-6);
}

/// Every key is a resource, which must cost something, unless it is listed here.
bool is_free(std::string_view path) {
  const auto starts = [&](const char* prefix) { return path.starts_with(prefix); };
  if (path == "core.matrix.instruction.cores") return false;
  const std::array timing{"launch",
                          "mesh.hop_cycles",
                          "far_memory.efficiency",
                          "far_memory.latency",
                          "die_link.latency",
                          "links.switch_latency",
                          "links.sides.",
                          "core.matrix.sparse_efficiency",
                          "core.emulated_fp16_convert",
                          "die_cache.latency_cycles",
                          "dram.visible",
                          "core.matrix.least_scale_block",
                          "links.setup",
                          "core.latency.",
                          "core.matrix.efficiency",
                          "core.matrix.instruction.",
                          "core.sync_cycles",
                          "core.dma.setup_cycles",
                          "core.dma.gather_cycles",
                          "core.dma.granule",
                          "core.warp_size",
                          "core.registers.per_thread",
                          "on_chip.usable",
                          "on_chip.latency_cycles",
                          "dram.efficiency",
                          "dram.latency",
                          "on_chip.line",
                          "on_chip.ways",
                          "on_chip.slices",
                          "dram.channels",
                          "dram.banks",
                          "dram.row",
                          "dram.queue",
                          "network.efficiency",
                          "network.latency",
                          "links.wrap",
                          "core.emulated_fp64",
                          "standing_power",
                          "dram_energy",
                          "maturity.",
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

/// These state or share a cost, or trade one for another: area for yield, or dearer switches for fewer.
bool is_no_resource(std::string_view path) {
  constexpr auto paths = std::to_array<std::string_view>(
      {"version", "dies", "spare_cores", "die_area", "tdp", "price", "rent", "volume", "owner_volume", "nre",
       "host.chips", "links.radix", "network.oversubscription"});
  return std::ranges::count(paths, path) > 0;
}

bool is_absent(const Key& key, const hardware::Chip& chip) {
  return (key.path.starts_with("dram.") && !chip.memory.has_dram()) || key.numeric().get().value_or(0) == 0;
}

TEST(Ownership, MoreOfAnyResourceNeverCostsLess) {
  std::mt19937 random(5);
  const std::vector<std::string> chips = catalogue_names(CatalogueKind::Chip);
  const std::vector<std::string> sites = catalogue_names(CatalogueKind::Datacenter);
  int rises = 0;
  for (int walk = 0; walk < 100; ++walk) {
    hardware::ChipDescription design = chip(chips[random() % chips.size()]).as_built();
    const std::string datacenter = "base=" + sites[random() % sites.size()];
    Dollars before = own(design, datacenter).tco;
    for (int step = 0; step < 30;) {
      const Keys keys = hardware::chip_keys(design.chip);
      // Memory comes in whole devices, which is where a cost is likeliest to slip.
      const Key& key = step % 3 == 0 && design.chip.memory.has_dram()
                           ? keys.find({random() % 2 == 0 ? "dram.size" : "dram.bandwidth"})
                           : keys.all()[random() % keys.all().size()];
      const bool applies = key.scope.empty() || key.scope == name_of(design.chip.compute.core.style());
      if (!applies || !key.is_numeric() || is_free(key.path) || is_no_resource(key.path) ||
          key.path == "links.domain" || is_absent(key, design.chip))
        continue;
      const double factor = 1 + (random() % 100 + 1) / 250.0;
      const double value = key.numeric().get().value_or(0);
      double more = key.path.starts_with("core.issue.") ? std::max(key.least, value / factor)
                                                        : std::min(key.most, value * factor);
      if (key.is_whole()) more = std::ceil(more);
      const Setting change{std::string(key.path), key.spell(more)};
      design = design.with({change});
      const Dollars after = own(design, datacenter).tco;
      ASSERT_GE(after.value, before.value * (1 - 1e-12))
          << design.chip.name << ": " << change.path << '=' << change.text;
      rises += after > before ? 1 : 0;
      before = after;
      ++step;
    }
  }
  EXPECT_GT(rises, 1500);
}

TEST(Ownership, EveryResourceCostsAndTimingConstantsDoNot) {
  for (const char* name : {"tpu-v4i", "a100-sxm4-80gb"}) {
    // Shrunk, so that doubling anything stays within the limits.
    hardware::ChipDescription base =
        chip(name,
             "process=5 nm,dram.type=hbm3e,dram.size=36 GiB,dram.bandwidth=1000 "
             "GB/s,clock=1.2 GHz,die_cache.size=1 MiB,dies=2,die_link.bandwidth=1 "
             "TB/s,far_memory.type=lpddr5,far_memory.size=32 GiB,far_memory.bandwidth=68 GB/s");
    const Dollars before = own(base).tco;
    const Keys keys = hardware::chip_keys(base.chip);
    for (const Key& key : keys.all()) {
      if (!key.scope.empty() && key.scope != name_of(base.chip.compute.core.style())) continue;
      if (is_no_resource(key.path)) continue;
      if (std::holds_alternative<bool*>(key.target) && key.value() == "true" && !is_free(key.path)) {
        EXPECT_LT(own(base.with({{std::string(key.path), "false"}})).tco, before) << key.path;
      }
      EXPECT_TRUE(key.fit_high == 0 || is_free(key.path)) << "a fit would change a cost: " << key.path;
      if (!key.is_numeric() || key.path == "links.domain" || key.path == "mesh.bytes_per_cycle") continue;
      // The chip has the one stack that it needs, though it states none.
      const double value = key.path == "dram.stacks" ? 1 : key.numeric().get().value_or(0);
      const bool is_whole = key.is_whole();
      // A cheaper instruction takes more units.
      const double more = key.path.starts_with("core.issue.") ? (value > 0 ? value / 2 : 1)
                          : is_whole                          ? value + 1
                                     : std::min(key.most, value > 0 ? value * 1.3 : 1);
      const Dollars after = own(base.with({{std::string(key.path), key.spell(more)}})).tco;
      EXPECT_TRUE(is_free(key.path) ? after == before : after > before) << name << ": " << key.path;
    }
  }
}

}  // namespace
}  // namespace tcosim::test
