#include <nlohmann/json.hpp>

#include "helpers/support.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::test {
namespace {

TEST(Formats, UsersTextStaysText) {
  const std::string name = "=1+1, \"x\"\n";
  const app::Report report{.kind = "k",
                           .fields = {{"name", name},
                                      {"change", -1.5},
                                      {"knobs", app::Row{{"a", std::int64_t{1}}, {"b", true}}},
                                      {"none"}}};
  EXPECT_EQ(app::render(report, app::Format::Csv),
            "name,change,knobs,none\n\"'=1+1, \"\"x\"\"\n\",-1.5,\"a=1,b=true\",\n");
  EXPECT_EQ(nlohmann::json::parse(app::render(report, app::Format::Json))["name"], name);
  EXPECT_TRUE(app::is_json_report(app::render(report, app::Format::Json), "k"));
  EXPECT_FALSE(app::is_json_report(app::render(report, app::Format::Json), "sweep"));
}

TEST(Formats, TablesAlignByCharacters) {
  app::TextTable table({"name", ">n"});
  table.add({"größer", "1"});
  table.add({"a", "100"});
  EXPECT_EQ(table.str(), "name      n\ngrößer    1\na       100\n");
  EXPECT_THAT((std::array{app::readable(0.012345), app::readable(9.999), app::readable(1234.5678)}),
              ElementsAre("0.0123", "10.0", "1,235"));
}

study::DesignResult design(const std::string& name, double tokens_per_second, double capex, double tco) {
  return {
      .label = name,
      .performances = {{.pools = {{}}}},
      .score = {
          .perf = tokens_per_second, .capex = Dollars{capex}, .tco = Dollars{tco}, .system_tdp = Watts{1}}};
}

TEST(SweepReport, SaysWhenCapexWouldPickAnotherWinner) {
  const study::StudySet studies =
      study::parse_study_set({"s.yaml", "{workloads: [{model: llama-3-8b}], designs: [tpu-v5e]}"});
  const auto text_of = [&](const study::Ranking& ranking) {
    return app::sweep_report(studies, {{ranking}}).text;
  };
  // 1000 tokens/s for three years are 94,608 million.
  const study::DesignResult frugal = design("frugal", 1000, 80'000, 94'608);
  const study::DesignResult hot = design("hot", 1000, 50'000, 2 * 94'608);
  const std::string text = text_of({{frugal, hot}, {}, "hot", 1});
  EXPECT_THAT(text, HasSubstr("Cheapest: frugal, at $1.00 for a million tokens: 2.00x the perf/TCO of hot."));
  EXPECT_THAT(text, HasSubstr("Perf/CapEx would pick another winner, hot, whose work costs 100% more"));
  EXPECT_THAT(text_of({{frugal}, {}, "frugal", 0}),
              AllOf(HasSubstr("It is the baseline"), Not(HasSubstr("CapEx"))));
  const study::DesignResult broken{.label = "broken", .reason = "too big"};
  EXPECT_THAT(text_of({{frugal}, {broken}, "broken"}), AllOf(HasSubstr("The baseline, broken, is infeasible"),
                                                             HasSubstr("- plan: 1 design, broken: too big")));
}

}  // namespace
}  // namespace tcosim::test
