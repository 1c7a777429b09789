#include <random>

#include <fmt/format.h>

#include "helpers/job.hpp"
#include "tcosim/system/search/plan_search.hpp"

namespace tcosim::test {
namespace {

/// A random chip, model, lengths and target. Small models keep the exhaustive side quick.
struct Case {
  explicit Case(unsigned seed) : random(seed) {
    chip = pick({"h100-sxm5", "l40s", "tpu-v5e", "tpu-v6e", "mi300x", "l4"});
    const char* model = pick({"llama-3-8b", "qwen3-14b", "qwen3-30b-a3b"});
    const int prompt = pick({128, 1000, 4000});
    const int output = pick({32, 200, 600});
    const int tpot = pick({15, 30, 60});
    keys = fmt::format(
        "software=mature,max_chips=8,model={},prompt_tokens={},output_tokens={},slo.ttft=3 s,slo.tpot={} "
        "ms,arrivals={}",
        model, prompt, output, tpot, pick({"poisson", "closed"}));
  }

  template <class T>
  T pick(std::initializer_list<T> values) {
    return values.begin()[random() % values.size()];
  }

  /// 0 if it is infeasible.
  double per_chip(const std::string& pins, system::Scrutiny scrutiny) const {
    const workload::Job work = job(keys + pins);
    const auto found = system::deploy(work, system::devices_for(work, test::chip(chip), workspace), scrutiny);
    return found ? found->perf_per_chip() : 0;
  }

  std::mt19937 random;
  std::string chip;
  std::string keys;
  system::Workspace workspace{std::make_shared<system::KernelCache>(1, 1 << 30)};
};

class RandomCase : public testing::TestWithParam<unsigned> {};

TEST_P(RandomCase, TheSearchIsWithinThreePercentOfAnyPinnedPlan) {
  Case each(GetParam());
  const workload::Job work = job(each.keys);
  std::vector<std::pair<double, std::string>> pinned;
  const auto add = [&](const std::string& pins) {
    pinned.emplace_back(each.per_chip(pins, system::Scrutiny::Screened), pins);
  };
  for (std::int64_t chips = 1; chips <= 8; ++chips) {
    for (const workload::Mesh& plan : system::plans_for(work, chip(each.chip).chip, chips, false)) {
      const std::string pins =
          fmt::format(",chips={},tensor_parallel={},expert_parallel={},pipeline_parallel={}", chips,
                      plan.tensor, plan.expert, plan.pipeline);
      for (const int chunk : {256, 1024, 2048, 8192}) add(fmt::format("{},chunk_tokens={}", pins, chunk));
      if (chips < 8 && plan.pipeline == 1) add(pins + ",pools.prefill=design");
    }
  }
  std::ranges::sort(pinned, std::greater{});
  const double searched = each.per_chip("", system::Scrutiny::Replayed);
  for (const auto& [screened, pins] : std::span(pinned).first(3))
    EXPECT_GE(searched, 0.97 * each.per_chip(pins, system::Scrutiny::Replayed))
        << each.chip << " " << each.keys << pins;
}

TEST_P(RandomCase, AClaimedRateSurvivesOtherArrivals) {
  Case each(GetParam() + 1000);
  const std::string keys = replace_all(each.keys, "closed", "poisson");
  const workload::Job work = job(keys);
  const auto claim = system::deploy(work, chip(each.chip));
  if (!claim) {
    EXPECT_EQ(claim.why().obstacle, Obstacle::Target);
    return;
  }
  std::string pins;
  for (const system::Pool& pool : claim->pools) {
    const workload::Mesh& plan = pool.outcome.plan;
    pins +=
        fmt::format(",{0}chips={1},{0}tensor_parallel={2},{0}expert_parallel={3},{0}pipeline_parallel={4}",
                    pool.role == system::Role::Prefill ? "prefill." : "", plan.chips(), plan.tensor,
                    plan.expert, plan.pipeline);
  }
  const system::Outcome& first = claim->pools[0].outcome;
  EXPECT_EQ(
      refusal_of(each.chip, fmt::format("{}{},chunk_tokens={},hold_prompts={},rate={},requests=20000,seed=7",
                                        keys, pins, first.chunk_tokens, first.hold_prompts,
                                        0.93 * claim->outcome().requests_per_second)),
      "nothing was thrown")
      << each.chip << " " << keys << pins;
}

TEST_P(RandomCase, AGivenRateGetsNoMoreChipsThanClaimIt) {
  Case each(GetParam() + 2000);
  const std::string keys = replace_all(each.keys, "closed", "poisson");
  const workload::Job open = job(keys);
  const auto claim = system::deploy(open, chip(each.chip));
  if (!claim) {
    EXPECT_EQ(claim.why().obstacle, Obstacle::Target);
    return;
  }
  const workload::Job given =
      job(fmt::format("{},rate={}", keys, 0.95 * claim->outcome().requests_per_second));
  const auto sized = system::deploy(given, chip(each.chip));
  ASSERT_TRUE(sized) << each.chip << " " << keys << ": " << sized.why().reason;
  EXPECT_LE(sized->chips(), claim->chips()) << each.chip << " " << keys;
}

INSTANTIATE_TEST_SUITE_P(Seeded, RandomCase, testing::Range(8U, 20U));

}  // namespace
}  // namespace tcosim::test
