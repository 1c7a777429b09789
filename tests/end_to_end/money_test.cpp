// Fleets, break-evens and uncertainty, as a planner would ask for them.

#include <numbers>

#include "helpers/command.hpp"

namespace tcosim::test {
namespace {

constexpr double life = 3 * 8760 * 3600.0;
constexpr const char* bought_and_built =
    "[h100-sxm5, {chip: tpu-v5e, name: own, set: {core.matrix.count: 16}}]";

/// A study of quick work, whose designs are on line 2.
std::string study_file(const TempFolder& folder, const std::string& designs, const std::string& more) {
  return folder.write("study.yaml",
                      "workloads: [{model: bert-base, task: infer, sequence: 128, batch: 32, chips: 1}]\n"
                      "designs: " +
                          designs + "\n" + more);
}

Json swept(const std::string& designs, const std::string& more = "", const std::string& flags = "") {
  const TempFolder folder;
  return ask("sweep " + study_file(folder, designs, more) + flags);
}

Json row_of(const Json& result, const std::string& design) {
  for (const Json& row : result["ranking"])
    if (row["design"] == design) return row;
  throw std::runtime_error("no row for " + design);
}

double number(const Json& value) { return value.get<double>(); }

TEST(Money, SoftwareSlowsARankingAndGainsOverTheLife) {
  const auto own = [](const std::string& maturity) {
    return swept("[{chip: tpu-v5e, set: {cores: 2, maturity: {" + maturity + "}}}]")["ranking"][0];
  };
  // Launches do not slow down, and take about 1% of the time.
  const double perfect = number(own("share: 0.85")["perf"]) / 0.85;
  EXPECT_NEAR(own("share: 0.4, gain: 0")["perf"], 0.4 * perfect, 0.005 * perfect);
  // It doubles in the first year, and then stays.
  const Json gaining = own("share: 0.4, gain: 1, ceiling: 0.8");
  const double mean = (0.4 / std::numbers::ln2 + 2 * 0.8) / 3;
  EXPECT_NEAR(gaining["software_share"], mean, 1e-12);
  EXPECT_DOUBLE_EQ(gaining["first_software_share"], 0.4);
  EXPECT_NEAR(gaining["perf"], mean * perfect, 0.005 * perfect);
}

TEST(Money, TheWinnerLosesAtTheStatedShare) {
  const auto with_share = [](double share) {
    return swept(
        replaced(bought_and_built, "16}", fmt::format("16, maturity: {{share: {}, gain: 0}}}}", share)));
  };
  const Json losing = with_share(0.8)["losing_shares"][0];
  ASSERT_EQ(losing["rival"], "h100-sxm5");
  EXPECT_EQ(with_share(number(losing["software_share"]) + 0.01)["ranking"][0]["design"], "own");
  EXPECT_EQ(with_share(number(losing["software_share"]) - 0.01)["ranking"][0]["design"], "h100-sxm5");
}

TEST(Money, BuildingAndBuyingTieAtTheBreakEvens) {
  const Json choice = swept(bought_and_built)["build_or_buy"][0];
  const auto lead = [](const std::string& from, const std::string& to) {
    return number(row_of(swept(replaced(bought_and_built, from, to)), "own")["ratio_to_baseline"]);
  };
  const std::int64_t volume = choice["break_even_volume"];
  EXPECT_GE(lead("16}", fmt::format("16, volume: {}}}", volume)), 1);
  EXPECT_LT(lead("16}", fmt::format("16, volume: {}}}", volume - 1)), 1);
  EXPECT_EQ(choice["price_usd"], 28'000);

  const std::string few = replaced(bought_and_built, "16}", "16, volume: 20000}");
  const double price = swept(few)["build_or_buy"][0]["winning_price_usd"];
  const Json tie =
      swept(replaced(few, "h100-sxm5", fmt::format("{{chip: h100-sxm5, set: {{price: {} USD}}}}", price)));
  EXPECT_NEAR(row_of(tie, "own")["ratio_to_baseline"], 1, 1e-9);

  const Json hopeless = swept("[h100-sxm5, {chip: tpu-v5e, set: {clock: 50 MHz}}]")["build_or_buy"][0];
  EXPECT_TRUE(hopeless["break_even_volume"].is_null());
}

TEST(Money, ADemandBuysAFleetAndPaysForWhatItDelivers) {
  const Json result = swept(bought_and_built, "demand: {rate: 8.64e11 samples/day, peak: 2}");
  for (const Json& row : result["ranking"]) {
    expect_fields(row, "replicas fleet_chips fleet_mw fleet_tco_usd");
    const double first_day =
        number(row["capacity"]) * number(row["first_software_share"]) / number(row["software_share"]);
    EXPECT_NEAR(row["replicas"], std::ceil(2e7 / first_day),
                row["design"] == "own" ? 0.005 * 2e7 / first_day : 0);
    EXPECT_EQ(row["fleet_chips"], 8 * std::ceil(number(row["replicas"]) * 1.03 / 8));
    EXPECT_NEAR(row["usd_per_million_samples"], number(row["fleet_tco_usd"]) / (10 * life), 1e-12);
    EXPECT_NEAR(number(row["perf"]) * number(row["replicas"]), 1e7, 1e-3);
  }
  const Json h100 = row_of(result, "h100-sxm5");
  EXPECT_NEAR(h100["fleet_mw"], number(h100["fleet_chips"]) * 1275e-6, 1e-9);
  EXPECT_NEAR(number(h100["capex_usd"]) * number(h100["replicas"]), 35'000 * number(h100["fleet_chips"]),
              1e-3);
}

TEST(Money, NreFallsOnTheFleetUnlessMoreVolumeIsStated) {
  const auto own = [](const std::string& more) {
    return row_of(swept(replaced(bought_and_built, "16}", "16" + more + "}"), "demand: 1e6 samples/s"),
                  "own");
  };
  const Json alone = own("");
  const double chips = alone["fleet_chips"];
  // It starts at 50%, and gains half each year up to 85%.
  EXPECT_NEAR(number(alone["fleet_chips_charged"]) / chips, 0.5 / 0.85 * 1.14, 0.03);
  EXPECT_EQ(alone["volume"], chips);
  EXPECT_EQ(own(", volume: 1")["volume"], chips);
  EXPECT_EQ(own(fmt::format(", volume: {}", chips))["fleet_tco_usd"], alone["fleet_tco_usd"]);
  EXPECT_NEAR(number(alone["fleet_tco_usd"]) - number(own(", volume: 1e6")["fleet_tco_usd"]),
              542e6 * (1 - chips / 1e6), 1);
}

TEST(Money, ALeadThatRestsOnUnpaidIdleHoursSaysSo) {
  const auto rented = [](const std::string& more) {
    return swept("[h100-sxm5, {chip: h100-sxm5, name: rented, set: {rent: 2 USD/h" + more + "}}]",
                 "demand: {rate: 1e7 samples/s, peak: 2}");
  };
  const Json on_demand = rented("");
  ASSERT_EQ(on_demand["lead_rests_on"].size(), 1);
  const Json& ground = on_demand["lead_rests_on"][0];
  EXPECT_EQ(ground["ground"], "idle hours");
  EXPECT_NEAR(number(ground["lead_without"]) / number(ground["lead"]), 0.5, 0.01);
  EXPECT_THAT(on_demand["notes"].dump(), HasSubstr("only while it works"));
  EXPECT_THAT(rented(", rent_reserved: true")["notes"].dump(),
              testing::Not(HasSubstr("only while it works")));
}

TEST(Money, APowerBudgetBoundsTheFleet) {
  const Json h100 = swept("[h100-sxm5]", "power_budget: 1 MW")["ranking"][0];
  EXPECT_EQ(h100["fleet_servers"], 98) << "of 10.2 kW";
  EXPECT_EQ(h100["replicas"], 761) << "784 chips, with 3% spare";
  EXPECT_THAT(swept("[l4, h100-sxm5]", "power_budget: 5 kW")["infeasible"][0]["reason"].get<std::string>(),
              HasSubstr("8 chips, has a TDP of 0.0102 MW, over the budget of 0.005 MW"));
}

TEST(Money, FixedWorkHasAPriceAndMeetsItsDeadline) {
  const std::string rented = "[{chip: h100-sxm5, set: {rent: 3 USD/h}}]";
  const Json hurried = swept(rented, "demand: {work: 1e11 samples, deadline: 2 days}")["ranking"][0];
  EXPECT_THAT(number(hurried["work_days"]), AllOf(testing::Le(2), testing::Gt(1.9)));
  EXPECT_NEAR(hurried["work_usd"], number(hurried["fleet_chips"]) * number(hurried["work_days"]) * 24 * 3,
              1e-6);
  EXPECT_TRUE(hurried["perf_per_capex"].is_null());
  const Json patient = swept(rented, "demand: 1e11 samples\ndatacenter: colocation")["ranking"][0];
  EXPECT_EQ(patient["fleet_chips"], 1);
  EXPECT_NEAR(patient["work_usd"], hurried["work_usd"], 1e-6);
}

TEST(Money, WorkThatFillsAFleetsLifeCostsItsWholeTco) {
  for (const char* deadline : {"", ", deadline: 3 years"}) {
    const Json row = swept(
        "[l4]", fmt::format("demand: {{work: 1e15 samples{}}}\ndatacenter: edge", deadline))["ranking"][0];
    EXPECT_NEAR(number(row["work_usd"]) / number(row["fleet_tco_usd"]), 0.995, 0.005) << deadline;
    EXPECT_NEAR(row["work_days"], 1090, 5) << deadline;
  }
}

TEST(Money, AChipThatIsNamedTwiceIsDesignedOnce) {
  const TempFolder folder;
  folder.write("own.yaml", "base: tpu-v5e\ncore.matrix.count: 8\n");
  const auto fleet_tco = [&](const std::string& prefill) {
    const std::string study =
        "workloads: [{model: llama-3.2-1b, chips: 1, pools: {decode: design, prefill: " + prefill +
        "}}]\ndesigns: [own.yaml]\ndemand: 1e4 requests/s\n";
    return number(ask("sweep " + folder.write("study.yaml", study))["ranking"][0]["fleet_tco_usd"]);
  };
  EXPECT_EQ(fleet_tco("own.yaml"), fleet_tco("design"));
}

TEST(Money, ResultsSayWhatTheyAssumeAndWhatDidNothing) {
  const TempFolder folder;
  const auto text = [&](const std::string& designs, const std::string& more = "") {
    return unwrapped(call("sweep " + study_file(folder, designs, more)).out);
  };
  EXPECT_THAT(text(bought_and_built, "timeline: {lead_time: 2 years, bought_gain: 50%}"),
              AllOf(HasSubstr("starts in 24 months"), HasSubstr("2.25x"),
                    HasSubstr("own spreads its NRE over 500,000 chips")));
  EXPECT_THAT(text("[{chip: l4, set: {nre: 1e6 USD}, vary: {tdp: [50 W, 72 W]}}]"),
              AllOf(HasSubstr("'nre' has no effect"), HasSubstr("'tdp' describes a chip")));
  EXPECT_THAT(text("[{chip: l4, set: {rent: 1 USD/h}, vary: {network.bandwidth: [1 GB/s]}}]"),
              HasSubstr("does not change the rent"));
  EXPECT_THAT(text("[l4]", "datacenter: {years: {estimate: 3, range: [2, 9]}}\nuncertainty: 50"),
              AllOf(HasSubstr("The range of 'years' is ignored"), HasSubstr("of 50 Monte Carlo samples")));
  EXPECT_EQ(text("[l4]", "datacenter: {years: 5 years, electricity: 12 c/kWh}\ndemand: 1 sample/s"),
            text("[l4]", "datacenter: {years: 5, electricity: 0.12 USD/kWh}\ndemand: {rate: 1}"));
}

TEST(Money, ARevisedAssumptionChangesNoRealChip) {
  const TempFolder folder;
  const auto revised = [&](CatalogueKind catalogue_kind, const std::string& name, const std::string& from,
                           const std::string& to) {
    return folder.write("revised.yaml", replaced(open_source(catalogue_kind, {name}).text, from, to));
  };
  const Json usual = ask("cost --chip h100-sxm5");
  const Json dear = ask("cost --chip h100-sxm5 --set dram.type=" +
                        revised(CatalogueKind::Memory, "hbm3", "estimate: 16 USD", "estimate: 17 USD"));
  EXPECT_GT(dear["build_cost_usd"], usual["build_cost_usd"]);
  EXPECT_EQ(dear["capex_usd"], usual["capex_usd"]);
  const Json large = ask("cost --chip h100-sxm5 --set technology=" +
                         revised(CatalogueKind::Technology, "default", "estimate: 540", "estimate: 670"));
  EXPECT_GT(large["modelled_die_area_mm2"], usual["modelled_die_area_mm2"]);
  EXPECT_EQ(large["die_area_mm2"], 814);
  EXPECT_EQ(large["capex_usd"], usual["capex_usd"]);
}

TEST(Money, GrowingWorkloadsOutgrowMemory) {
  const Json row = swept("[tpu-v4i]", "timeline: {workload_growth: 3}")["ranking"][0];
  // 92% of 8 GiB hold 36 times BERT's 219 MB.
  EXPECT_NEAR(row["outgrown_after_years"], std::log(36.1) / std::log(4), 0.02);
}

TEST(Uncertainty, SharedInputsAreDrawnOnceForAllDesigns) {
  const std::string draws = "uncertainty: {samples: 500, seed: 3}";
  const std::string twins = "[h100-sxm5, {chip: h100-sxm5, name: dearer, set: {links.domain: 16}}]";
  const Json result = swept(twins, draws);
  // Their ranges all but coincide, and yet the one with more switches never wins.
  EXPECT_GT(result["ranking"][1]["perf_per_tco_p90"], result["ranking"][0]["perf_per_tco"]);
  EXPECT_EQ(result["ranking"][0]["win_probability"], 1);
  EXPECT_EQ(result["inputs"][0]["input"], "price.link_switch of default technology");
  EXPECT_EQ(swept(twins, draws, " --jobs 1"), result);
  EXPECT_EQ(swept("[h100-sxm5]", draws)["ranking"][0]["perf_per_tco_p10"],
            result["ranking"][0]["perf_per_tco_p10"]);
  EXPECT_NE(swept(twins, replaced(draws, "3", "4"))["ranking"], result["ranking"]);
}

TEST(Uncertainty, ChancesFollowTheTriangle) {
  // The baseline wins if the other's rent is over halfway up its range: an eighth of a triangle.
  const Json result = swept(
      "[{chip: h100-sxm5, set: {rent: 3 USD/h}}, {chip: h100-sxm5, name: spot,\n"
      " set: {rent: {estimate: 2 USD/h, range: [1 USD/h, 4 USD/h]}}}]",
      "uncertainty: {samples: 1000}");
  EXPECT_DOUBLE_EQ(result["ranking"][0]["win_probability"], 0.875);
  EXPECT_DOUBLE_EQ(result["ranking"][0]["beats_baseline_probability"], 0.875);
  ASSERT_EQ(result["inputs"].size(), 1);
  EXPECT_THAT(result["inputs"][0]["input"].get<std::string>(), HasSubstr("rent at study.yaml:3:"));
  EXPECT_NEAR(result["inputs"][0]["ratio_at_low"], 3, 1e-9);
  EXPECT_NEAR(result["inputs"][0]["ratio_at_high"], 0.75, 1e-9);
}

TEST(Uncertainty, DrawsDoNotDependOnWhereAFigureStands) {
  const std::string design = "[{chip: l4, set: {price: {estimate: 2000 USD, range: [1000 USD, 9000 USD]}}}]";
  EXPECT_EQ(swept(design, "uncertainty: 50")["ranking"],
            swept("\n  " + design, "uncertainty: 50")["ranking"]);
}

TEST(Uncertainty, EqualDesignsShareTheirWinsAndABudgetMayBePassed) {
  const std::string demand = "demand: 1e7 samples/s\n";
  const double megawatts = swept("[l4]", demand)["ranking"][0]["fleet_mw"];
  const Json result = swept("[l4, {chip: l4, name: twin}]",
                            demand + fmt::format("power_budget: {} MW\nuncertainty: true", megawatts));
  for (const Json& row : result["ranking"]) {
    EXPECT_EQ(row["win_probability"], 0.5);
    EXPECT_NEAR(row["over_budget_probability"], 0.55, 0.2);
    EXPECT_GT(row["perf_per_tco_p10"], 0);
  }
}

TEST(Uncertainty, LessTrustWidensTheRange) {
  const auto spread = [](const std::string& name) {
    const Json row = swept("[{chip: " + name + ", set: {rent: 1 USD/h, maturity.share: 1}}]",
                           "uncertainty: true")["ranking"][0];
    return number(row["perf_per_tco_p90"]) / number(row["perf_per_tco_p10"]);
  };
  EXPECT_LT(spread("h100-sxm5"), spread("h20"));
  EXPECT_LT(spread("h20"), spread("gaudi3"));
}

TEST(Uncertainty, ARespinHappensOrDoesNot) {
  // Without one the design wins by far, and with one it is ruined.
  const Json result =
      swept(replaced(bought_and_built, "16}", "16, maturity.share: 1}"),
            "timeline: {respin: {chance: 0.3, price: 1e12 USD}}\nuncertainty: {samples: 1000}");
  EXPECT_NEAR(row_of(result, "own")["win_probability"], 0.7, 0.02);
  EXPECT_EQ(result["inputs"][0]["input"], "a respin");
}

TEST(Studies, BuildingPaysOnlyForAFleetLargerThanThisOne) {
  const Json result = ask("sweep build-or-buy");
  const Json against_buying = result["build_or_buy"][0];
  EXPECT_EQ(result["ranking"][2]["design"], "own-systolic");
  EXPECT_NEAR(result["ranking"][2]["fleet_chips"], 35'000, 3500);
  EXPECT_NEAR(against_buying["break_even_volume"], 58'000, 12'000);
  EXPECT_NEAR(against_buying["winning_price_usd"], 40'000, 5000);
}

TEST(Studies, CapexPicksAHigherClockThanTco) {
  const Json ranking = ask("sweep capex-or-tco")["ranking"];
  const Json by_capex =
      *std::ranges::max_element(ranking, {}, [](const Json& row) { return number(row["perf_per_capex"]); });
  EXPECT_EQ(ranking[0]["vary.clock"], "1.4 GHz");
  EXPECT_EQ(by_capex["vary.clock"], "1.8 GHz");
  EXPECT_NEAR(number(ranking[0]["perf_per_tco"]) / number(by_capex["perf_per_tco"]), 1.06, 0.02);
}

TEST(Money, MatureSoftwareLosesWhatItsShareSays) {
  // The `maturity` keys count from perfect code, so the share that the default stands for must be about its
  // own.
  for (const char* name : {"h100-sxm5", "a100-sxm4-80gb", "tpu-v5p"}) {
    const std::string run = fmt::format(
        "run --chip {} --model llama-3-8b --chips 1 --arg concurrency=64,chunk_tokens=2048", name);
    EXPECT_NEAR(number(ask(run)["tokens_per_s"]) / number(ask(run + " --software ideal")["tokens_per_s"]),
                0.85, 0.1)
        << name;
  }
}

TEST(Money, ASmallDemandGetsSmallReplicas) {
  const TempFolder folder;
  const auto chips = [&](const std::string& demand) {
    const std::string study =
        "workloads: [{model: llama-3-8b, prompt_tokens: 8000, output_tokens: 100, slo.tpot: 12 ms}]\n"
        "designs: [{chip: h100-sxm5, set: {rent: 2 USD/h, rent_reserved: true}}]\n";
    return number(ask("sweep " + folder.write("s.yaml", study + demand))["ranking"][0]["chips"]);
  };
  ASSERT_GT(chips(""), 4);
  EXPECT_LE(chips("demand: {rate: 300 tokens/s, peak: 1}"), 2);
}

}  // namespace
}  // namespace tcosim::test
