#include <nlohmann/json.hpp>

#include "support/support.hpp"
#include "tcosim/report/reports.hpp"
#include "tcosim/report/text_table.hpp"

namespace tcosim::test {
namespace {

TEST(Formats, UsersTextStaysText) {
  const std::string name = "=1+1, \"x\"\n";
  const Report report{
      .kind = "k",
      .fields = {
          {"name", name}, {"change", -1.5}, {"knobs", Row{{"a", std::int64_t{1}}, {"b", true}}}, {"none"}}};
  EXPECT_EQ(render(report, Format::Csv),
            "name,change,knobs,none\n\"'=1+1, \"\"x\"\"\n\",-1.5,\"a=1,b=true\",\n");
  EXPECT_EQ(nlohmann::json::parse(render(report, Format::Json))["name"], name);
  EXPECT_TRUE(is_json_report(render(report, Format::Json), "k"));
  EXPECT_FALSE(is_json_report(render(report, Format::Json), "sweep"));
}

TEST(Formats, TablesAlignByCharacters) {
  TextTable table({"name", ">n"});
  table.add({"größer", "1"});
  table.add({"a", "100"});
  EXPECT_EQ(table.str(), "name      n\ngrößer    1\na       100\n");
  EXPECT_THAT((std::array{readable(0.012345), readable(9.999), readable(1234.5678)}),
              ElementsAre("0.0123", "10.0", "1,235"));
}

DesignResult design(const std::string& name, double tokens_per_second, double capex, double tco) {
  return {
      .family = name,
      .performances = {{.pools = {{}}}},
      .score = {
          .perf = tokens_per_second, .capex = Dollars{capex}, .tco = Dollars{tco}, .system_tdp = Watts{1}}};
}

TEST(SweepReport, SaysWhenCapexWouldPickAnotherWinner) {
  const Study study{
      .name = "s", .jobs = {load_job(settings("model=llama-3-8b"), {})}, .economy = {make_datacenter()}};
  // 1000 tokens/s for three years are 94,608 million.
  const DesignResult frugal = design("frugal", 1000, 80'000, 94'608);
  const DesignResult hot = design("hot", 1000, 50'000, 2 * 94'608);
  const std::string text = sweep_report(study, {{frugal, hot}, {}, "hot", 1}).text;
  EXPECT_THAT(text, HasSubstr("Cheapest: frugal, at $1.00 for a million tokens: 2.00x the perf/TCO of hot."));
  EXPECT_THAT(text, HasSubstr("Perf/CapEx would pick another winner, hot, whose work costs 100% more"));
  EXPECT_THAT(sweep_report(study, {{frugal}, {}, "frugal", 0}).text,
              AllOf(HasSubstr("It is the baseline"), Not(HasSubstr("CapEx"))));
  const DesignResult broken{.family = "broken", .reason = "too big"};
  EXPECT_THAT(sweep_report(study, {{frugal}, {broken}, "broken"}).text,
              AllOf(HasSubstr("The baseline, broken, is infeasible"), HasSubstr("- broken: too big")));
}

}  // namespace
}  // namespace tcosim::test
