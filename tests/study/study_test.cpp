#include <algorithm>
#include <set>
#include <utility>

#include "support/support.hpp"
#include "tcosim/study/sweep.hpp"

namespace tcosim::test {
namespace {

/// A study whose designs start on line 3.
Study study_of(const std::string& designs) {
  return parse_study(
      {"s.yaml", "workloads: [{model: llama-3.2-1b, chips: 1, slo: {tpot: 20 ms}}]\ndesigns:\n" + designs});
}

std::string vary_failure(const std::string& vary) {
  return failure_of([&] { study_of("- chip: tpu-v5e\n  vary: {" + vary + "}\n"); });
}

TEST(Study, ExpandsListsAndRangesWithTheirEnds) {
  const DesignFamily family = study_of(
                                  "- chip: tpu-v5e\n  vary:\n    core: {matrix.count: [2, 4]}\n    clock: "
                                  "{from: 1 GHz, to: 1300 MHz, step: 0.1 GHz}\n")
                                  .families[0];
  ASSERT_EQ(family.size(), 8);
  const Chip last = family.chip.with(family.variation(7)).chip;
  EXPECT_EQ(last.core.matrix.count, 4);
  EXPECT_EQ(last.clock, Hertz{1.3e9});
  EXPECT_EQ(family.variation(1)[1].text, "1.1 GHz");
}

TEST(Study, FaultsAreFoundBeforeAnythingRuns) {
  EXPECT_THAT(vary_failure("clok: [1 GHz]"), AllOf(HasSubstr("s.yaml:4:10:"), HasSubstr("'clock'")));
  EXPECT_THAT(vary_failure("clock: [1 GHz, 2]"), HasSubstr("s.yaml:4:25: error: '2' needs a unit"));
  EXPECT_THAT(vary_failure("clock: [1 GHz, 1000 MHz]"), HasSubstr("twice"));
  EXPECT_THAT(vary_failure("clock: 1 GHz"), HasSubstr("under 'set'"));
  EXPECT_THAT(vary_failure("clock: {from: 1 GHz, to: 2 GHz, step: 0 Hz}"), HasSubstr("positive"));
  EXPECT_THAT(vary_failure("clock: {from: 1 GHz, to: 2 GHz, step: 1 Hz}"), HasSubstr("over 100,000 designs"));
  EXPECT_THAT(vary_failure("cores: {from: 1, to: 1000, step: 1}, links.count: {from: 1, to: 1000, step: 1}"),
              HasSubstr("over 100,000 designs"));
  EXPECT_THAT(vary_failure("dram.type: {from: hbm2, to: hbm3, step: 1}"), HasSubstr("no range"));
  EXPECT_THAT(failure_of([] { study_of("- {chip: tpu-v5e, set: {price: 5 USD}, vary: {volume: [1]}}"); }),
              HasSubstr("not both"));
  EXPECT_THAT(vary_failure("core.schedulers: [2, 4]"), HasSubstr("simt"));
  EXPECT_THAT(failure_of([] { study_of("- {chip: tpu-v5e, set: {cores: 2}, vary: {cores: [1]}}"); }),
              HasSubstr("given twice"));
  EXPECT_THAT(failure_of([] { study_of("- chip: tpu-v5e\n- tpu-v5e\n"); }),
              HasSubstr("s.yaml:4:3: error: two designs are called"));
  EXPECT_THAT(failure_of([] { study_of("- tpu-v5e\ndatacentre: hyperscale\n"); }),
              HasSubstr("did you mean 'datacenter'?"));
  EXPECT_THAT(failure_of([] { study_of("- tpu-v5e\ndatacenter: {pue: 0.5}\n"); }), HasSubstr("s.yaml:4:19:"));
}

TEST(Sweep, AccountsForEveryDesignAlikeOnAnyThreads) {
  const Study study = study_of(
      "- h100-sxm5\n- chip: tpu-v5e\n  name: mine\n  vary: {dram.size: [1 GiB, 16 GiB], clock: [1 GHz, 1.5 "
      "GHz, 9 GHz]}\n");
  std::vector<std::size_t> reported;
  const Ranking one =
      sweep(study, 1, [&](std::size_t done, std::size_t total) { reported.push_back(10 * total + done); });
  const Ranking two = sweep(study, 2);
  EXPECT_THAT(reported, ElementsAre(70, 71, 72, 73, 74, 75, 76, 77));
  EXPECT_EQ(one.baseline_label, "h100-sxm5");
  ASSERT_EQ(one.feasible.size(), 3);
  ASSERT_EQ(two.feasible.size(), 3);
  for (std::size_t rank = 0; rank < 3; ++rank) {
    EXPECT_EQ(one.feasible[rank].label(), two.feasible[rank].label());
    EXPECT_EQ(one.feasible[rank].score.perf_per_tco(), two.feasible[rank].score.perf_per_tco());
  }
  ASSERT_EQ(one.infeasible.size(), 4);
  EXPECT_EQ(one.infeasible[0].label(), "mine dram.size=1 GiB clock=1 GHz");
  EXPECT_THAT(one.infeasible[0].reason, HasSubstr("weights"));
  EXPECT_THAT(one.infeasible[3].reason, HasSubstr("clock of 9 GHz"));
}

TEST(Sweep, TheBuiltInStudyRanksTwentyDesignsOfBothStyles) {
  const Study study = parse_study(open_source(Shelf::Study, {std::string(default_study)}));
  std::set<double> scores;
  std::set<CoreStyle> styles;
  double last = HUGE_VAL;
  for (const DesignResult& design : sweep(study).feasible) {
    const Score& score = design.score;
    EXPECT_LE(score.perf_per_tco(), std::exchange(last, score.perf_per_tco()));
    EXPECT_NEAR(score.tco.value, score.capex.value + 3 * score.yearly_opex.value, 1e-6);
    EXPECT_LT(design.odds.p10, score.perf_per_tco());
    EXPECT_GT(design.odds.p90, score.perf_per_tco());
    EXPECT_LE(design.performances[0].tpot.tail, study.jobs[0].workload.slo.tpot);
    scores.insert(score.perf_per_tco());
    styles.insert(
        std::ranges::find(study.families, design.family, &DesignFamily::name)->chip.chip.core.style);
  }
  EXPECT_GE(scores.size(), 20);
  EXPECT_EQ(styles.size(), 2);
}

}  // namespace
}  // namespace tcosim::test
