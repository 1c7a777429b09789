#include <numeric>

#include <fmt/format.h>

#include "helpers/command.hpp"
#include "tcosim/app/html/html.hpp"
#include "tcosim/app/html/selection.hpp"
#include "tcosim/study/store/stored_study.hpp"

namespace tcosim::test {
namespace {

const std::string study = R"(
workloads: [{model: llama-3.2-1b, batch: 4, chips: 1}]
designs: [l40s, {chip: tpu-v5e, vary: {core.matrix.count: [2, 4], clock: [1 GHz, 1.5 GHz, 9 GHz]}}]
)";

std::string text_of(const std::string& file) { return read_file(file, 16).text; }

double sum_of(const Json& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0,
                         [](double sum, const Json& each) { return sum + each.get<double>(); });
}

class Page : public testing::Test {
 protected:
  TempFolder folder;
  std::string file = folder.write("study.yaml", study);
  std::string out = file + ".out";
  std::string page = out + "/report.html";
};

TEST_F(Page, ComesFromTheStoreAlone) {
  ask("sweep " + file + " --out " + out);
  const std::string first = text_of(page);
  std::filesystem::remove(page);
  std::filesystem::remove(file);
  EXPECT_EQ(ask("report " + out)["file"], page);
  EXPECT_TRUE(text_of(page) == first);
  EXPECT_THAT(first, Not(HasSubstr(std::filesystem::path(file).parent_path().string())));
}

TEST_F(Page, PartsAddUpToTheRanking) {
  const Json ranking = ask("sweep " + file + " --out " + out)["ranking"];
  const Json data = Json::parse(study::StoredStudy(out + "/sweep.sqlite").page().data)["variants"][0];
  ASSERT_EQ(data["designs"].size(), 5);
  for (std::size_t i = 0; i < ranking.size(); ++i) {
    EXPECT_NEAR(sum_of(data["designs"][i]["lines"]), ranking[i]["tco_usd"], 0.01);
    EXPECT_NEAR(sum_of(data["designs"][i]["areas"]), ranking[i]["die_area_mm2"], 0.001);
  }
  for (const Json& profile : data["profiles"]) {
    for (const Json& op : profile["operators"]) {
      EXPECT_LE(op["ops_per_s"], profile["peak_ops_per_s"]);
      EXPECT_LE(op["bytes_per_s"], profile["peak_bytes_per_s"]);
    }
    const Json& row = ranking[profile["design"].get<std::size_t>()];
    EXPECT_NEAR(profile["curve"]["chosen"]["ms"], row["tpot_ms"], 1e-5);
    EXPECT_THAT(profile["curve"]["points"], testing::Contains(profile["curve"]["chosen"]));
  }
  for (const Json& axis : data["effects"][0]["axes"]) {
    for (const Json& level : axis["levels"]) {
      const auto best = std::ranges::find_if(ranking, [&](const Json& row) {
        return row.value("vary." + axis["name"].get<std::string>(), "") == level["label"].get<std::string>();
      });
      EXPECT_NEAR(level["best"], best == ranking.end() ? 0 : (*best)["perf_per_tco"].get<double>(), 1e-7);
    }
  }
}

TEST_F(Page, CurveHasTheCostsOfStudiesWithThoseTargets) {
  const auto served = [&](const std::string& name, double speed) {
    return folder.write(name, fmt::format(R"(
workloads: [{{model: llama-3.2-1b, prompt_tokens: 128, output_tokens: 64, chips: 1, slo: {{tokens_per_s: {}}}}}]
designs: [l4]
)",
                                          speed));
  };
  ask("sweep " + served("slow.yaml", 40) + " --out " + out);
  const Json data = Json::parse(study::StoredStudy(out + "/sweep.sqlite").page().data)["variants"][0];
  ASSERT_EQ(data["curves"].size(), 1);
  const Json& curve = data["curves"][0];
  EXPECT_EQ(curve["speed"], 40);
  ASSERT_GE(curve["points"].size(), 2);
  EXPECT_EQ(curve["points"][0]["speed"], 20);
  // An L4 reads the 2.5 GB of weights fewer than 120 times a second.
  EXPECT_EQ(curve["out_of_reach"], 120);
  const Json& faster = curve["points"][1];
  EXPECT_GT(faster["cost"], curve["unreplayed"]["cost"]);
  const double rerun =
      ask("sweep " + served("fast.yaml", faster["speed"]))["ranking"][0]["usd_per_million_tokens"];
  EXPECT_NEAR(faster["cost"].get<double>() / rerun, 1, 0.2);
}

TEST_F(Page, PinnedLoadHasNoCurve) {
  ask("sweep " + file + " --out " + out);
  EXPECT_TRUE(
      Json::parse(study::StoredStudy(out + "/sweep.sqlite").page().data)["variants"][0]["curves"].empty());
}

TEST_F(Page, NeedsASweepThatHasEnded) {
  expect_refusal("report " + out, 2, "no sweep is stored here");
  ask("sweep " + file + " --out " + out + " --shard 1/2");
  expect_refusal("report " + out, 2, "after shards, that merges them");
  // A shard's store is what a killed sweep leaves.
  std::filesystem::copy(out + "/shard-1-of-2.sqlite", out + "/sweep.sqlite");
  expect_refusal("report " + out, 2, "has not ended");
  expect_refusal("report " + out, 2, "tcosim sweep " + file + " --out " + out);
}

TEST_F(Page, ReplacesOnlyItsOwnKind) {
  const std::string what_if = "whatif --chip tpu-v5e --model lstm --arg batch=4 --set clock=1GHz --out ";
  ask(what_if + out);
  ask(what_if + out);
  expect_refusal("sweep " + file + " --out " + out, 2, "would be overwritten");
  const std::string mine = folder.write("mine.html", "<p>mine");
  expect_refusal(what_if + mine, 2, "would be overwritten");
  EXPECT_EQ(text_of(mine), "<p>mine");
}

TEST(Html, KeepsTextAsTextAndNeedsNoCharts) {
  std::ostringstream out;
  app::write_html({"<b>&", "a <i> table", R"({"name":"</script><!--"})"}, "sweep", out, {});
  EXPECT_THAT(out.str(),
              AllOf(HasSubstr("<title>&lt;b&gt;&amp;</title>"), HasSubstr("<pre>a &lt;i&gt; table"),
                    HasSubstr(R"("\u003c/script>\u003c!--")"), Not(HasSubstr("<script>"))));
}

TEST(Selection, KeepsTheLeadersOfEveryMeasure) {
  std::vector<study::DesignResult> ranked(10'000);
  for (std::size_t place = 0; place < ranked.size(); ++place)
    ranked[place].score = {
        .perf = 1, .capex = Dollars{1}, .tco = Dollars{10.0 + place}, .system_tdp = Watts{2}};
  ranked[7777].score.capex = Dollars{0.5};
  ranked[5555].score.system_tdp = Watts{1};
  ranked[3333].score = {.perf = 2, .capex = Dollars{2}, .tco = Dollars{6686}, .system_tdp = Watts{4}};
  const app::Selection selection = app::select_designs(ranked, 100, std::array<std::size_t, 1>{4321});
  EXPECT_LE(selection.designs.size(), 100);
  EXPECT_THAT(selection.thinning, HasSubstr("of the 10,000 feasible"));
  for (const std::size_t place : {0, 24, 3333, 4321, 5555, 7777, 9999})
    ASSERT_EQ(selection.designs.at(selection.index_of(place)).place, place);
  EXPECT_EQ(selection.designs[selection.index_of(7777)].rank_by_capex, 1);
  EXPECT_EQ(selection.designs[selection.index_of(5555)].rank_by_power, 1);
  EXPECT_EQ(std::ranges::count_if(selection.designs, &app::Selection::Design::is_on_front), 2);
}

}  // namespace
}  // namespace tcosim::test
