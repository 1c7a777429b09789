// A ranking as a terminal shows it.

#include <fmt/format.h>

#include "helpers/command.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::test {
namespace {

using testing::ContainsRegex;

constexpr const char* inference = "workloads: [{model: lstm, batch: 8, chips: 1}]\n";
constexpr const char* serving =
    "workloads: [{model: llama-3.2-1b, prompt_tokens: 128, output_tokens: 32, batch: 8, chips: 2, "
    "tensor_parallel: 2}]\n";

class RankingText : public testing::Test {
 protected:
  std::string command(const std::string& study) const {
    return "sweep " + folder.write("study.yaml", study) + " --jobs 1";
  }

  /// Also checks that every line fits the terminal.
  std::string shown(const std::string& study, const std::string& flags = "") const {
    const Result result = call(command(study) + flags);
    EXPECT_EQ(result.status, 0) << result.err;
    for (const std::string& line : split(result.out, '\n'))
      EXPECT_LE(std::ranges::count_if(
                    line, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }),
                120)
          << line;
    return result.out;
  }

  std::string words(const std::string& study, const std::string& flags = "") const {
    return unwrapped(shown(study, flags));
  }

  TempFolder folder;
};

TEST_F(RankingText, ServingShowsThePlanTheSpeedsThePaymentAndThePrice) {
  const std::string study = serving + std::string("designs: [l4, tpu-v5e]");
  const std::string text = words(study);
  for (const Json result = ask(command(study)); const Json& row : result["ranking"])
    EXPECT_THAT(text, HasSubstr(fmt::format("{} {} 2 (TP2) {} {} {}", row["design"].get<std::string>(),
                                            row["payment"].get<std::string>(),
                                            app::readable(row["capacity"].get<double>() / 2),
                                            app::readable(1000 / row["tpot_ms"].get<double>()),
                                            app::readable(row["usd_per_million_tokens"]))));
  EXPECT_THAT(text, AllOf(HasSubstr("per million output tokens"), HasSubstr("tensor (TP) parallelism")));
}

TEST_F(RankingText, TheAnswerSaysWhoHowSureAgainstWhatAndWhy) {
  const std::string text = words(serving + std::string(R"(designs:
- {chip: l4, name: base, set: {price: 9000 USD}}
- {chip: l4, name: cheap, set: {price: 3000 USD}}
- {chip: l4, name: near, set: {price: 3100 USD}})"));
  EXPECT_THAT(text, ContainsRegex("Cheapest: cheap, at \\$[0-9.]+ per million output tokens, against "
                                  "\\$[0-9.]+ for the baseline, base"));
  EXPECT_THAT(text, ContainsRegex(
                        "cheaper than base in 100% of 1,000 Monte Carlo samples[^.]* cheaper than near in"));
  EXPECT_THAT(text, ContainsRegex("Why: compared with base, its cost per chip-hour is [0-9]+% lower, mainly "
                                  "because the chip itself costs \\$3,000"));
}

TEST_F(RankingText, TheReasonNamesTheResourceThatLimitsTheLoser) {
  EXPECT_THAT(
      words(serving +
            std::string(
                "designs: [{chip: l4, set: {volume: 1e6}, vary: {dram.bandwidth: [100 GB/s, 300 GB/s]}}]")),
      HasSubstr("mainly because its DRAM bandwidth is 300 GB/s, against 100 GB/s"));
}

TEST_F(RankingText, ManyLongKeysAndNamesFitAndAllShow) {
  std::string name;
  for (int i = 0; i < 50; ++i) name += "größe";
  const std::string study = fmt::format(R"({0}name: {1}
designs:
- l4
- chip: tpu-v5e
  name: {1}
  vary:
    clock: [1.111 GHz, 1.222 GHz]
    cores: [1, 2]
    core.matrix.count: [2, 4]
    core.matrix.weight_rows_per_cycle: [1, 2]
    core.scratchpad.size: [17 MiB, 19 MiB]
    core.scratchpad.bytes_per_cycle: [8192, 16384]
    core.dma.load_bytes_per_cycle: [2048, 4096]
    dram.bandwidth: [555 GB/s, 777 GB/s]
    network.bandwidth: [11 GB/s, 13 GB/s]
    volume: [123456789, 987654321]
search: {{budget: 6, goal: pareto}}
demand: 1e12 samples/s
uncertainty: 20)",
                                        inference, name);
  const Json winner = ask(command(study))["ranking"][0];
  for (const char* flags : {"", " --verbose"}) {
    const std::string text = shown(study, flags);
    for (const auto& [field, value] : winner.items())
      if (field.starts_with("vary.")) {
        EXPECT_THAT(
            text, AllOf(HasSubstr(value.get<std::string>()), HasSubstr(field.substr(field.rfind('.') + 1))));
      }
  }
}

TEST_F(RankingText, VariantsOfAMixFitAndShareOneLegend) {
  const std::string text = shown(R"(workloads:
- {name: a workload whose name is far too long to head a column of plans, model: lstm, batch: 8, chips: 2}
- {model: lstm, batch: 4, chips: 1}
designs: [l4, tpu-v5e]
vary: {datacenter.pue: [1.1, 2], datacenter.electricity: [0.05 USD/kWh], datacenter.years: [4], datacenter.utilisation: [0.55], datacenter.spares: [0.01]})");
  EXPECT_THAT(text, HasSubstr("=== Variant 2 ==="));
  for (const char* once : {"Columns:", "Note: Timings of"})
    EXPECT_TRUE(text.find(once) != std::string::npos && text.find(once) == text.rfind(once)) << once;
}

TEST_F(RankingText, ATrainingFleetShowsItsDaysAndIsNotToldToGiveADemand) {
  EXPECT_THAT(
      words("workloads: [{model: bert-base, task: train, batch: 64}]\ndesigns: [l4, l40s]\n"
            "demand: {work: 1e10, deadline: 30 days}"),
      AllOf(HasSubstr("per step"), HasSubstr("The work takes"), Not(HasSubstr("give a study a 'demand'"))));
}

TEST_F(RankingText, ALongRankingKeepsTheBestOfEachEntryAndMarksSketches) {
  const std::string study =
      R"(workloads: [{model: llama-3.2-1b, prompt_tokens: 64, output_tokens: 16, slo.tpot: 50 ms, chips: 1}]
designs:
- {chip: l4, vary: {price: {from: 1000 USD, to: 100000 USD, step: 100 USD}}}
- {chip: l4, name: dear, set: {price: 900000 USD}})";
  EXPECT_THAT(words(study),
              AllOf(HasSubstr("992 dear"), HasSubstr("Shown are 11 of 992"), Not(HasSubstr("'~' rows"))));
  EXPECT_THAT(words(study, " --verbose"), AllOf(HasSubstr("~40 l4"), HasSubstr("'~' rows")));
}

TEST_F(RankingText, GeneralCaveatsWaitBehindAFlagButStayInJson) {
  const std::string study = inference + std::string("designs: [h100-sxm5]");
  const auto has_caveat = HasSubstr("Costs are estimates");
  EXPECT_THAT(words(study), AllOf(Not(has_caveat), HasSubstr("--verbose adds"), Not(HasSubstr("!"))));
  EXPECT_THAT(words(study, " --verbose"), AllOf(has_caveat, HasSubstr("CO2e"), Not(HasSubstr("--verbose"))));
  EXPECT_THAT(ask(command(study))["notes"].dump(), has_caveat);
}

TEST_F(RankingText, SaysWhenBuildingNeverPays) {
  EXPECT_THAT(words(inference +
                    std::string("designs: [l4, {chip: l4, name: own, set: {volume: 1000, clock: 0.1 GHz}}]")),
              HasSubstr("building never pays, since l4 is cheaper than own at every volume"));
}

TEST_F(RankingText, SaysWhenCapexWouldPickAnotherWinner) {
  const std::string text = words(inference + std::string(R"(designs:
- {chip: l4, name: hot, set: {price: 2000 USD, host.power: 4 kW}}
- {chip: l4, name: frugal, set: {price: 2500 USD}})"));
  EXPECT_THAT(text, AllOf(HasSubstr("Cheapest: frugal"), HasSubstr("judged by CapEx alone, hot would win")));
  EXPECT_THAT(words(inference + std::string("designs: [l4]")),
              AllOf(HasSubstr("l4, the baseline"), Not(HasSubstr("CapEx alone"))));
}

TEST_F(RankingText, SaysWhenTheBaselineIsInfeasible) {
  EXPECT_THAT(
      words(inference + std::string("designs: [{chip: l4, name: broken, set: {clock: 9 GHz}}, l4]")),
      AllOf(HasSubstr("the baseline, broken, is infeasible"), HasSubstr("- clock: 1 design, broken:")));
}

}  // namespace
}  // namespace tcosim::test
