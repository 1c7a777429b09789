#include <algorithm>
#include <random>
#include <set>

#include <fmt/format.h>

#include "helpers/support.hpp"
#include "tcosim/hardware/chip/consistency.hpp"
#include "tcosim/study/definition/study_set.hpp"
#include "tcosim/study/sweep/design_evaluator.hpp"
#include "tcosim/study/sweep/design_order.hpp"
#include "tcosim/study/sweep/ranker.hpp"
#include "tcosim/study/sweep/timing.hpp"

namespace tcosim::test {
namespace {

constexpr std::size_t plenty = 1 << 30;

study::Study study_from(const std::string& text) {
  return study::parse_study_set({"s.yaml", text}).variants[0];
}

/// One assessor takes all the designs in a shuffled order, and must agree with a new trial of each.
std::size_t expect_no_effect_of_history(const std::string& text) {
  const study::Study study = study_from(text);
  study::ResultStore store;
  study::DesignEvaluator evaluator(study, store, std::make_shared<system::KernelCache>(100, plenty));
  std::vector<study::DesignId> designs = study::designs_of(study);
  std::mt19937 random(3);
  std::shuffle(designs.begin() + std::ssize(designs) / 2, designs.end(), random);
  for (const study::DesignId id : designs) {
    const study::DesignResult kept = evaluator.evaluate(id);
    const study::SimulationResult fresh = study::DesignSimulator(study, study.design(id)).run({});
    EXPECT_TRUE(kept.is_simulated) << kept.reason;
    EXPECT_EQ(study::pack_timing({kept.performances}), study::pack_timing({fresh.whole})) << kept.label;
    EXPECT_EQ(kept.reason, fresh.infeasible.value_or(Infeasible{}).reason);
  }
  return evaluator.simulated();
}

TEST(Reuse, NeverChangesASystolicDesignsAnswer) {
  EXPECT_EQ(expect_no_effect_of_history(R"(
workloads: [{model: llama-3.2-1b, batch: 8, chips: 1}]
designs:
  - chip: tpu-v4i
    vary: {clock: [0.6 GHz, 1.1 GHz], on_chip.size: [8 MiB, 64 MiB], dram.bandwidth: [300 GB/s, 600 GB/s],
           core.matrix.count: [2, 4], dram.size: [1 GiB, 8 GiB]})"),
            32);
}

TEST(Reuse, NeverChangesTheAnswerOfLibrariesOrPools) {
  expect_no_effect_of_history(R"(
workloads: [{model: llama-3.2-1b, batch: 8, chips: 1, software: vllm}]
designs: [{chip: h100-sxm5, vary: {clock: [1.2 GHz, 1.7 GHz], cores: [64, 132]}}, a100-sxm4-80gb])");
  expect_no_effect_of_history(R"(
workloads: [{model: llama-3.2-1b, chips: 1, pools: {prefill: l40s, decode: design}}]
designs: [{chip: tpu-v5e, vary: {clock: [1 GHz, 1.5 GHz]}}])");
}

TEST(Reuse, DesignsThatDifferOnlyInMoneyShareATiming) {
  EXPECT_EQ(expect_no_effect_of_history(R"(
workloads: [{model: llama-3.2-1b, batch: 8, chips: 1}]
designs:
  - {chip: tpu-v5e, name: one, vary: {volume: [1e4, 1e5, 1e6], host.price: [1000 USD, 2000 USD], dram.size: [1 GiB, 16 GiB]}}
  - {chip: tpu-v5e, name: other, set: {dram.size: 1 GiB, volume: 5e4}})"),
            2);
}

/// Whatever key is added later, it either changes the timing's key or leaves the timing alone.
TEST(Reuse, NoKeyChangesATimingBehindItsBack) {
  const study::Study study = study_from(
      "{workloads: [{model: llama-3.2-1b, batch: 4, chips: 1, prompt_tokens: 64}], designs: [tpu-v5e]}");
  const hardware::ChipDescription base = study.design({});
  const auto key_of = [&](const hardware::ChipDescription& design) {
    return study::timing_key(study, hardware::Silicon(design), study::ChipCost(design));
  };
  const std::string timing = study::pack_timing(study::DesignSimulator(study, base).run({}));
  int shared = 0;
  hardware::Chip copy = base.chip;
  for (const Keys keys = hardware::chip_keys(copy); const Key& key : keys.all()) {
    if (!key.is_numeric()) continue;
    const double value = key.numeric().get().value_or(0);
    std::optional<hardware::ChipDescription> changed;
    failure_of([&] {
      const hardware::ChipDescription other =
          base.with({{std::string(key.path), key.spell(value > 0 ? 2 * value : 1)}});
      hardware::check_parts(other);
      changed = other;
    });
    if (!changed || key_of(*changed) != key_of(base)) continue;
    ++shared;
    EXPECT_EQ(study::pack_timing(study::DesignSimulator(study, *changed).run({})), timing) << key.path;
  }
  EXPECT_GE(shared, 4);
}

TEST(Order, ShardsShareOutEveryDesignOnceAndBuildsChangeLast) {
  const study::Study study = study_from(R"(
workloads: [{model: lstm}]
designs: [l40s, {chip: tpu-v5e, vary: {volume: [1, 2, 3], clock: {from: 1 GHz, to: 2 GHz, step: 0.1 GHz}, cores: [1, 2]}}])");
  const std::vector<study::DesignId> all = study::designs_of(study);
  EXPECT_EQ(study.label(all[2]), "tpu-v5e volume=2 clock=1 GHz cores=1");
  EXPECT_EQ(study.label(all[34]), "tpu-v5e volume=1 clock=1 GHz cores=2");
  std::vector<std::size_t> lengths;
  for (const auto run : study::runs_of(study, all, 1)) lengths.push_back(run.size());
  EXPECT_THAT(lengths, ElementsAre(1, 6, 6, 6, 6, 6, 3, 6, 6, 6, 6, 6, 3));
  for (const std::size_t count : {2, 7, 100}) {
    std::vector<study::DesignId> shared_out;
    for (std::size_t number = 1; number <= count; ++number)
      std::ranges::copy(study::designs_of(study, {number, count}), std::back_inserter(shared_out));
    EXPECT_EQ(shared_out.size(), 67);
    EXPECT_EQ(std::set(shared_out.begin(), shared_out.end()), std::set(all.begin(), all.end()));
  }
}

TEST(Reuse, BoundsFromOtherScratchpadsChangeNoAnswer) {
  for (const char* chip : {"tpu-v5e", "wormhole-n150"})
    expect_no_effect_of_history(fmt::format(R"(
workloads: [{{model: llama-3.2-1b, batch: 8, chips: 1}}]
designs: [{{chip: {}, vary: {{core.scratchpad.size: [1 MiB, 1280 KiB, 512 KiB, 768 KiB, 1536 KiB]}}}}])",
                                            chip));
}

/// Expects the best ten of the whole steady-state model, and returns how many designs stay sketched.
std::ptrdiff_t expect_the_same_best_ten(const std::string& text, std::initializer_list<int> thread_counts) {
  const study::Study study = study_from(text);
  study::Ranker ranker(2, 4);
  study::Ranking whole{.feasible = ranker.evaluate(study, study::designs_of(study))};
  study::rank(whole);
  std::ptrdiff_t sketched = 0;
  for (const int threads : thread_counts) {
    study::Ranker own(threads, 4);
    study::Ranking ranking = own.screen(study);
    own.refine_sketches(study, ranking);
    sketched = std::ranges::count_if(ranking.feasible, &study::DesignResult::is_sketched);
    for (std::size_t place = 0; place < 10; ++place) {
      EXPECT_EQ(ranking.feasible[place].id, whole.feasible[place].id);
      EXPECT_EQ(ranking.feasible[place].score.perf_per_tco(), whole.feasible[place].score.perf_per_tco());
    }
  }
  return sketched;
}

TEST(Sketching, KeepsTheBestTenOnAnyNumberOfThreads) {
  const std::string text = R"(
workloads: [{model: llama-3.2-1b, prompt_tokens: 512, output_tokens: 64, max_chips: 1, slo: {ttft: 2 s, tpot: 50 ms}}]
designs:
  - chip: tpu-v5e
    vary: {clock: {from: 600 MHz, to: 1800 MHz, step: 50 MHz}, core.matrix.count: [1, 2, 3, 4], dram.bandwidth: {from: 400 GB/s, to: 800 GB/s, step: 100 GB/s}})";
  EXPECT_GT(expect_the_same_best_ten(text, {1, 2}), 50);
}

/// At 1.4 GHz, the sketches of these plans of two large pools are four times too low. The last entry only
/// makes the study large enough to be sketched.
TEST(Sketching, KeepsTheBestTenUnderTightTargets) {
  const std::string text = R"(
workloads: [{model: llama-3-8b, prompt_tokens: 2048, output_tokens: 128, slo: {ttft: 300 ms, tpot: 10 ms}}]
designs:
  - chip: tpu-v5e
    set: {dram.bandwidth: 2000 GB/s}
    vary: {clock: [1 GHz, 1.05 GHz, 1.1 GHz, 1.15 GHz, 1.4 GHz], dram.size: [20 GiB, 22 GiB, 24 GiB, 28 GiB, 32 GiB]}
  - {chip: tpu-v5e, name: rejected, constraints: {die_area: 1 mm2}, vary: {volume: {from: 1000, to: 500000, step: 1000}}})";
  EXPECT_EQ(expect_the_same_best_ten(text, {2}), 0);
}

}  // namespace
}  // namespace tcosim::test
