#include <algorithm>
#include <set>
#include <utility>

#include "helpers/support.hpp"
#include "tcosim/study/sweep/sweep.hpp"

namespace tcosim::test {
namespace {

/// A study whose designs start on line 3.
study::StudySet study_of(const std::string& designs) {
  return study::parse_study_set(
      {"s.yaml", "workloads: [{model: llama-3.2-1b, chips: 1, slo: {tpot: 20 ms}}]\ndesigns:\n" + designs});
}

std::string vary_failure(const std::string& vary) {
  return failure_of([&] { study_of("- chip: tpu-v5e\n  vary: {" + vary + "}\n"); });
}

std::vector<std::string> labels_of(const std::string& vary) {
  const study::KeySpace space =
      study_of("- chip: tpu-v5e\n  vary: {" + vary + "}\n").variants[0].families[0].space;
  std::vector<std::string> labels(space.size());
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = study::spell(space.values(i));
  return labels;
}

TEST(Study, ExpandsListsAndRangesWithTheirEnds) {
  const auto labels =
      labels_of("core: {matrix.count: [2, 4]}, clock: {from: 1 GHz, to: 1300 MHz, step: 0.1 GHz}");
  ASSERT_EQ(labels.size(), 8);
  EXPECT_EQ(labels[1], "core.matrix.count=2 clock=1.1 GHz");
  EXPECT_EQ(labels[7], "core.matrix.count=4 clock=1.3 GHz");
  EXPECT_THAT(labels_of("cores: {from: 3, to: 24, times: 2}"),
              ElementsAre("cores=3", "cores=6", "cores=12", "cores=24"));
  EXPECT_EQ(labels_of("dram.size: {from: 512 MiB, to: 3 GiB, times: 2}").back(), "dram.size=2 GiB");
  EXPECT_EQ(labels_of("dram.size: {from: 16 GB, to: 48 GB, step: 16 GB}").back(), "dram.size=48 GB");
}

TEST(Study, KeysVaryTogetherInThreeSpellings) {
  const auto pairs = ElementsAre("cores=1 dies=2", "cores=4 dies=1");
  EXPECT_THAT(labels_of("'cores, dies': [[1, 2], [4, 1]]"), pairs);
  EXPECT_THAT(labels_of("size: [{cores: 1, dies: 2}, {dies: 1, cores: 4}]"), pairs);
  EXPECT_THAT(
      labels_of("core.matrix: {'rows,cols': {from: 64, to: 128, times: 2}}"),
      ElementsAre("core.matrix.rows=64 core.matrix.cols=64", "core.matrix.rows=128 core.matrix.cols=128"));
  EXPECT_THAT(vary_failure("'cores, dies': [[1, 2, 3]]"), HasSubstr("2 keys vary together, but this has 3"));
  EXPECT_THAT(vary_failure("size: [{cores: 1, dies: 2}, {cores: 4}]"),
              HasSubstr("other keys than the first"));
  EXPECT_THAT(vary_failure("cores: [1], size: [{cores: 2}]"), HasSubstr("given twice"));
}

TEST(Study, TooManyDesignsAreRefusedWithTheirCountUnlessSearched) {
  const std::string billion = "clock: {from: 1 GHz, to: 2 GHz, step: 1 Hz}";
  EXPECT_THAT(vary_failure(billion), AllOf(HasSubstr("1,000,000,001 designs"), HasSubstr("search:")));
  const study::StudySet searched =
      study_of("- {chip: tpu-v5e, vary: {" + billion + "}}\nsearch: {budget: 9}");
  EXPECT_EQ(searched.effort(), 9);
  EXPECT_EQ(searched.variants[0].design({0, 999'999'999}).chip.compute.clock, Hertz{1'999'999'999});
  EXPECT_THAT(vary_failure(billion + ", dram.bandwidth: {from: 1 GB/s, to: 9 GB/s, step: 1 B/s}"),
              HasSubstr("even 'search:'"));
  EXPECT_THAT(failure_of([] { study_of("- tpu-v5e\nsearch: {seed: 2}"); }), HasSubstr("missing budget"));
}

TEST(Study, VariantsChangeTheWorkAndThePlace) {
  const study::StudySet studies = study_of(
      "- tpu-v5e\ndatacenter: {pue: 1.5}\nvary:\n  datacenter.years: {from: 3 years, to: 5 years, step: 2 "
      "years}\n"
      "  workloads.llama-3.2-1b.slo.tpot: {from: 10 ms, to: 40 ms, times: 4}\n");
  ASSERT_EQ(studies.variants.size(), 4);
  const study::Study& last = studies.variants[3];
  EXPECT_EQ(last.costs.datacenter.years, 5);
  EXPECT_EQ(last.costs.datacenter.pue, 1.5);
  EXPECT_DOUBLE_EQ(last.jobs[0].workload.slo.tpot.value_or(Seconds{}).value, 0.04);
  EXPECT_EQ(last.work, studies.variants[1].work);
  EXPECT_NE(last.work, studies.variants[2].work);
  const auto failure = [](const std::string& vary) {
    return failure_of([&] { study_of("- tpu-v5e\nvary: {" + vary + "}"); });
  };
  EXPECT_THAT(failure("clock: [1 GHz]"), HasSubstr("s.yaml:4:8: error: 'clock' cannot be varied here"));
  EXPECT_THAT(failure("workload.tensor_parallel: [1, 2]"),
              HasSubstr("(in the variant workload.tensor_parallel=2)"));
  EXPECT_THAT(failure("datacenter.pu: [1.2]"), HasSubstr("'pue'"));
  EXPECT_THAT(failure("workload.batch: {from: 1, to: 257, step: 1}"), HasSubstr("257 variants"));
  EXPECT_THAT(vary_failure("datacenter.pue: [1.2]"), HasSubstr("top level"));
}

TEST(Study, FaultsAreFoundBeforeAnythingRuns) {
  EXPECT_THAT(vary_failure("clok: [1 GHz]"), AllOf(HasSubstr("s.yaml:4:10:"), HasSubstr("'clock'")));
  EXPECT_THAT(vary_failure("clock: [1 GHz, 2]"), HasSubstr("s.yaml:4:25: error: '2' needs a unit"));
  EXPECT_THAT(vary_failure("clock: [1 GHz, 1000 MHz]"), HasSubstr("twice"));
  EXPECT_THAT(vary_failure("clock: 1 GHz"), HasSubstr("under 'set'"));
  EXPECT_THAT(vary_failure("clock: {from: 1 GHz, to: 2 GHz, step: 0 Hz}"), HasSubstr("positive"));
  EXPECT_THAT(vary_failure("cores: {from: 1, to: 8}"), HasSubstr("either a 'step' or 'times'"));
  EXPECT_THAT(vary_failure("cores: {from: 1, to: 8, times: 1}"), HasSubstr("above 1"));
  EXPECT_THAT(vary_failure("cores: {from: 2, to: 8, times: 1.5}"), HasSubstr("4.5"));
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
  const study::StudySet study = study_of(
      "- h100-sxm5\n- chip: tpu-v5e\n  name: mine\n  vary: {dram.size: [1 GiB, 16 GiB], clock: [1 GHz, 1.5 "
      "GHz, 9 GHz]}\n");
  std::vector<std::size_t> reported;
  const study::Ranking one =
      study::sweep(study,
                   {1, [&](std::size_t done, std::size_t total) { reported.push_back(10 * total + done); }})
          .rankings[0];
  const study::Ranking two = study::sweep(study, {2}).rankings[0];
  EXPECT_THAT(reported, ElementsAre(70, 71, 72, 73, 74, 75, 76, 77));
  EXPECT_EQ(one.baseline_label, "h100-sxm5");
  ASSERT_EQ(one.feasible.size(), 3);
  ASSERT_EQ(two.feasible.size(), 3);
  for (std::size_t rank = 0; rank < 3; ++rank) {
    EXPECT_EQ(one.feasible[rank].label, two.feasible[rank].label);
    EXPECT_EQ(one.feasible[rank].score.perf_per_tco(), two.feasible[rank].score.perf_per_tco());
  }
  ASSERT_EQ(one.infeasible.size(), 4);
  EXPECT_EQ(one.infeasible[0].label, "mine dram.size=1 GiB clock=1 GHz");
  EXPECT_THAT(one.infeasible[0].reason, HasSubstr("weights"));
  EXPECT_THAT(one.infeasible[3].reason, HasSubstr("clock of 9 GHz"));
}

TEST(Sweep, TheBuiltInStudyRanksTwentyDesignsOfBothStyles) {
  const study::StudySet studies =
      study::parse_study_set(open_source(CatalogueKind::Study, {std::string(study::default_study)}));
  const study::Study& study = studies.variants[0];
  const study::SweepResult result = study::sweep(studies);
  std::set<double> scores;
  std::set<hardware::CoreStyle> styles;
  double last = HUGE_VAL;
  for (const study::DesignResult& design : result.rankings[0].feasible) {
    const study::Score& score = design.score;
    EXPECT_LE(score.perf_per_tco(), std::exchange(last, score.perf_per_tco()));
    EXPECT_NEAR(score.tco.value, score.capex.value + 3 * score.yearly_opex.value, 1e-6);
    EXPECT_LT(design.odds.p10, score.perf_per_tco());
    EXPECT_GT(design.odds.p90, score.perf_per_tco());
    EXPECT_LE(design.performances[0].tpot.tail, study.jobs[0].workload.slo.tpot);
    scores.insert(score.perf_per_tco());
    styles.insert(study.families[design.id.family].chip.chip.compute.core.style());
  }
  EXPECT_GE(scores.size(), 20);
  EXPECT_EQ(styles.size(), 2);
}

}  // namespace
}  // namespace tcosim::test
