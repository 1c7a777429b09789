#include <map>

#include "helpers/command.hpp"
#include "helpers/job.hpp"
#include "tcosim/study/whatif/shares.hpp"

namespace tcosim::test {
namespace {

const std::string small = "whatif --model llama-3.2-1b --chip tpu-v5e --software ideal ";
const std::string decoding = small + "--arg chips=1,batch=1,prompt_tokens=16,output_tokens=512 ";
const std::string owned = replace_all(decoding, "tpu-v5e", "l4");

/// Also checks that they multiply to the ratio, and that little is left unexplained.
std::map<std::string, double> factors_of(const Json& answer) {
  std::map<std::string, double> factors;
  double product = 1;
  for (const Json& cause : answer["causes"]) {
    const double factor = cause["factor"];
    factors.try_emplace(cause["kind"] == "operator" ? "operators" : cause["name"].get<std::string>(), 1)
        .first->second *= factor;
    product *= factor;
  }
  const double ratio =
      answer["changed"]["perf_per_tco"].get<double>() / answer["baseline"]["perf_per_tco"].get<double>();
  EXPECT_NEAR(product / ratio, 1, 1e-11);
  EXPECT_NEAR(factors.contains("all else") ? factors["all else"] : 1, 1, 0.01);
  return factors;
}

double ratio_of(const Json& answer, const std::string& field) {
  return answer["changed"][field].get<double>() / answer["baseline"][field].get<double>();
}

TEST(Shares, MatchTheLogMeanByHand) {
  // From 1 + 1 to 1 + 3: the one term that rose has it all.
  EXPECT_DOUBLE_EQ(study::factor_of(2, 2, 4), 0.5);
  // From 1 + 1 to 4 + 4: each has the root of a quarter.
  EXPECT_DOUBLE_EQ(study::factor_of(3, 2, 8), 0.5);
  EXPECT_DOUBLE_EQ(study::factor_of(1, 2, 2) * study::factor_of(-1, 2, 2), 1);
}

TEST(WhatIf, HalfTheBandwidthHalvesDecoding) {
  const Json answer = ask(decoding + "--set dram.bandwidth=410GB/s");
  const auto factors = factors_of(answer);
  EXPECT_NEAR(ratio_of(answer, "perf"), 0.52, 0.03);
  EXPECT_NEAR(factors.at("operators"), ratio_of(answer, "perf"), 0.005);
  EXPECT_GT(factors.at("power"), 1);
  EXPECT_EQ(answer["within_uncertainty"], false);
  EXPECT_THAT(answer["verdict"].get<std::string>(), HasSubstr("bound by DRAM bandwidth"));
  // A sweep would count the changed chip as new, with young software.
  EXPECT_EQ(ratio_of(answer, "software_share"), 1);
}

TEST(WhatIf, SaysWhatBindsNow) {
  const Json answer =
      ask(small + "--arg chips=1,batch=4,prompt_tokens=4096,output_tokens=2 --set dram.bandwidth=40GB/s");
  EXPECT_THAT(answer["verdict"].get<std::string>(),
              testing::ContainsRegex("before, .* by matrix units.* After, .* by DRAM bandwidth"));
}

TEST(WhatIf, MoreMemoryBuysABatchAndCostsMemory) {
  // HBM2 comes in smaller stacks.
  const Json answer =
      ask(small + "--arg chips=1,prompt_tokens=128,output_tokens=1024 --set dram.size=3.2GiB,dram.type=hbm2");
  const auto factors = factors_of(answer);
  EXPECT_EQ(answer["changed"]["batch_limit"], "memory");
  EXPECT_LT(ratio_of(answer, "batch"), 0.12);
  EXPECT_NEAR(factors.at("operators"), ratio_of(answer, "perf"), 0.03);
  EXPECT_THAT(
      answer["verdict"].get<std::string>(),
      testing::ContainsRegex("reads more dense weights per token .*, as each read serves a batch of"));
  EXPECT_GT(factors.at("memory"), 1);
}

TEST(WhatIf, FewerChipsAreACause) {
  const Json answer =
      ask("whatif --model llama-3-8b --chip tpu-v5e --arg batch=2,chips=4 --set workload.chips=2");
  EXPECT_NEAR(factors_of(answer).at("operators"), 2 * ratio_of(answer, "perf"), 0.005);
}

TEST(WhatIf, AWiderPlanHasPhysicalCausesThatDoNotCancel) {
  const Json answer =
      ask("whatif --model qwen3-30b-a3b --chip h100-sxm5 --arg "
          "prompt_tokens=16,output_tokens=512,tensor_parallel=1,"
          "pipeline_parallel=1,chips=2,expert_parallel=2,batch=64 "
          "--set workload.chips=8,workload.expert_parallel=8,workload.batch=256");
  factors_of(answer);
  // With the same batch on each chip, a chip holds a quarter of the experts.
  EXPECT_EQ(answer["causes"][0]["name"], "MoE experts");
  EXPECT_THAT(
      answer["verdict"].get<std::string>(),
      testing::ContainsRegex("each chip reads fewer expert weights per token .* spread over 8 chips, not 2"));
  for (const Json& cause : answer["causes"]) EXPECT_GT(cause["factor"], 0.85) << cause;
}

TEST(WhatIf, ABatchThatGrowsAsSoftwareMaturesIsNoPairOfCausesThatCancel) {
  // The same chip, but with a new design's software: 50% at first and 77% on average, against 85%.
  std::map<std::string, double> factors =
      factors_of(ask("whatif --model llama-3-8b --chip h100-sxm5 --arg chips=1,slo.tpot=14ms "
                     "--set maturity.share=0.5,maturity.gain=0.5,maturity.ceiling=0.85"));
  EXPECT_THAT(factors["software"], between(0.8, 0.95));
  EXPECT_THAT(factors["operators"], between(0.8, 1.0));
}

TEST(WhatIf, TwoVendorsPricesAreOneCause) {
  const auto factors = factors_of(ask(owned + "--versus l40s"));
  EXPECT_LT(factors.at("the chip's price or rent"), 1);
  EXPECT_FALSE(factors.contains("vendor's markup") || factors.contains("die"));
}

TEST(WhatIf, RentingAgainstOwningIsOneCause) {
  const Json answer = ask(owned + "--set rent=1USD/h");
  const auto factors = factors_of(answer);
  EXPECT_EQ(factors.size(), 1);
  EXPECT_NEAR(factors.at("the chip's price or rent"), 1 / ratio_of(answer, "tco_usd"), 1e-9);
}

TEST(WhatIf, CopiesExplainNothing) {
  const Json answer = ask(small +
                          "--arg slo.tpot=50ms,arrivals=closed,chips=1,tensor_parallel=1,pipeline_parallel=1 "
                          "--set workload.chips=4");
  for (const auto& [name, factor] : factors_of(answer)) EXPECT_NEAR(factor, 1, 0.02) << name;
}

TEST(WhatIf, AtAGivenLoadSpeedThatSavesNoChipIsNoCause) {
  const Json answer = ask(small + "--arg rate=5,requests=200,slo.tpot=50ms --set dram.bandwidth=1000GB/s");
  EXPECT_FALSE(factors_of(answer).contains("operators"));
  EXPECT_THAT(answer["verdict"].get<std::string>(), HasSubstr("the given load takes as many chips"));
}

TEST(WhatIf, SeesThePowerCap) {
  const Json answer = ask("whatif --chip t4 --model bert-base --arg batch=32 --set tdp=250W");
  EXPECT_EQ(answer["baseline"]["at_power_cap"], true);
  EXPECT_EQ(answer["changed"]["at_power_cap"], false);
  EXPECT_THAT(answer["verdict"].get<std::string>(), HasSubstr("the power cap slows its clock less"));
}

TEST(WhatIf, ElectricityMovesOnlyPower) {
  const Json answer = ask(owned + "--set Datacenter.electricity=0.3USD/kWh");
  const auto factors = factors_of(answer);
  EXPECT_EQ(factors.size(), 1);
  EXPECT_NEAR(factors.at("power"), 1 / ratio_of(answer, "tco_usd"), 1e-12);
}

TEST(WhatIf, ALongerLifeLowersPerfPerTcoButIsCheaper) {
  const Json answer = ask(owned + "--set datacenter.years=6");
  EXPECT_NEAR(factors_of(answer).at("life"), 1 / ratio_of(answer, "tco_usd"), 1e-9);
  EXPECT_LT(answer["ratio"], 1);
  EXPECT_EQ(answer["cheaper_probability"], 1);
  EXPECT_THAT(answer["verdict"].get<std::string>(),
              AllOf(HasSubstr("the lives differ"),
                    HasSubstr("lower, mainly because its CapEx is spread over 6 years")));
}

TEST(WhatIf, APriceIsTheVendorsAndMoreMemoryIsMemorys) {
  const std::string bought = "whatif --model llama-3.2-1b --chip l40s --arg batch=4,chips=1 --set ";
  const auto cheaper = factors_of(ask(bought + "price=4000USD"));
  EXPECT_GT(cheaper.at("vendor's markup"), 1.2);
  EXPECT_FALSE(cheaper.contains("memory") || cheaper.contains("die"));
  const auto larger = factors_of(ask(bought + "dram.size=52GiB"));
  EXPECT_LT(larger.at("memory"), 1);
  EXPECT_FALSE(larger.contains("vendor's markup"));
}

TEST(WhatIf, TwoPoolsAreLimitedByWhatTakesMostOfAllTheirChips) {
  // Prefill is bound by matmuls and decode by DRAM, and the lengths decide which pool needs more chips.
  const std::string pools =
      small + "--set clock=1.4GHz --arg pools.prefill=design,pools.decode=design,slo.tpot=20ms,";
  EXPECT_EQ(ask(pools + "prompt_tokens=4096,output_tokens=8")["baseline"]["bound"], "matrix");
  EXPECT_EQ(ask(pools + "prompt_tokens=1024,output_tokens=1024")["baseline"]["bound"], "dram");
}

TEST(WhatIf, CausesMultiplyForEveryKindOfWork) {
  for (const char* question :
       {"--model resnet-50 --arg slo.latency=10ms --versus t4",
        "--model bert-base --task train --chips 4 --versus l40s --set rent=1USD/h",
        "--model llama-3.2-1b --arg rate=50,requests=200,slo.tpot=30ms --set clock=1GHz",
        "--model llama-3.2-1b --arg batch=8,chips=1 --set workload.model=qwen3-0.6b,volume=1000",
        "--model llama-3.2-1b --arg chips=1,slo.tpot=30ms --set workload.pools.prefill=l40s",
        "--model llama-3.2-1b --task train --chips 4 --set workload.chips=8,datacenter=colocation"})
    EXPECT_GT(factors_of(ask(std::string("whatif --chip tpu-v5e ") + question)).size(), 1) << question;
}

TEST(WhatIf, NoDifferenceIsWithinTheUncertainty) {
  const Json answer = ask(decoding + "--versus tpu-v5e");
  EXPECT_TRUE(answer["causes"].empty());
  EXPECT_EQ(answer["within_uncertainty"], true);
}

TEST(WhatIf, RanksMovesAsSingleChangesWould) {
  const Json answer = ask(decoding + "--jobs 2");
  const Json& best = answer["moves"][0];
  EXPECT_EQ(best["key"], "dram.bandwidth");
  EXPECT_EQ(best["to"], "1025 GB/s");
  EXPECT_NEAR(best["perf_ratio"], 1.24, 0.02);
  const Json single = ask(decoding + "--set dram.bandwidth=1025GB/s");
  EXPECT_DOUBLE_EQ(best["ratio"], single["ratio"]);
  EXPECT_DOUBLE_EQ(best["added_tdp_w"],
                   single["changed"]["tdp_w"].get<double>() - single["baseline"]["tdp_w"].get<double>());
  EXPECT_EQ(answer["moves"].back()["to"], "615 GB/s");
  EXPECT_THAT(answer["verdict"].get<std::string>(),
              testing::ContainsRegex("per added [^:]*watt[^:]*: dram.bandwidth from 820 GB/s to 1025 GB/s"));
}

TEST(WhatIf, ListsMovesThatCannotBeBuilt) {
  const Json answer = ask("whatif --model lstm --chip h100-sxm5 --arg batch=8");
  EXPECT_THAT(answer["infeasible"].dump(), HasSubstr("reticle"));
}

TEST(WhatIf, RefusesWithTheCause) {
  expect_refusal(decoding + "--set batch=4", 2, "write 'workload.batch=4'");
  expect_refusal(decoding + "--set pue=2", 2, "write 'datacenter.pue=2'");
  expect_refusal(decoding + "--set dram.bandwith=1GB/s", 2, "dram.bandwidth");
  expect_refusal(decoding + "--set dram.size=1GiB", 3, "for tpu-v5e with dram.size=1GiB");
  expect_refusal("whatif --chip t4 --model llama-3-8b --chips 1 --arg batch=8 --set dram.size=24GiB", 3,
                 "dram.size=24GiB is feasible");
  expect_refusal(small + "--arg batch=8 --set workload.task=train", 2, "only one side trains");
  expect_refusal(small + "--arg batch=4 --set workload.model=resnet-50", 2, "no ratio");
}

}  // namespace
}  // namespace tcosim::test
