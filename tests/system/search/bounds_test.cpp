#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

const std::string deepseek =
    "model=deepseek-v3,kv_dtype=fp8,prompt_tokens=1024,output_tokens=1024,slo.ttft=2 s,slo.tpot=17 "
    "ms,pools.prefill=none";

double each_chip(const Deployed& run) { return run->perf / run.deployment.chips(); }

TEST(Search, GoesPastThePlateauOfAnMoeModel) {
  const double searched = each_chip(Deployed("h200-sxm", deepseek));
  for (const char* pins : {",chips=32,tensor_parallel=2,pipeline_parallel=1",
                           ",chips=128,tensor_parallel=2,pipeline_parallel=1"})
    EXPECT_GT(searched, 0.95 * each_chip(Deployed("h200-sxm", deepseek + pins))) << pins;
}

TEST(Search, KeepsWithinItsBounds) {
  for (const std::string pools : {"none", "design"}) {
    const Deployed run("h200-sxm",
                       "model=qwen3-30b-a3b,arrivals=closed,slo.tpot=12 "
                       "ms,max_chips=6,max_expert_parallel=2,max_concurrency=40,pools.prefill=" +
                           pools);
    EXPECT_LE(run.deployment.chips(), 6) << pools;
    EXPECT_LE(run->batch, 40) << pools;
    for (const system::Pool& pool : run.deployment.pools) EXPECT_LE(pool.outcome.plan.expert, 2) << pools;
  }
  EXPECT_THAT(refusal_of("h100-sxm5", "model=llama-3.1-70b,max_chips=1"), HasSubstr("are usable"));
  EXPECT_THAT(refusal_of("h100-sxm5", "model=llama-3-8b,rate=200,max_chips=2"),
              HasSubstr("but 'max_chips' is 2"));
  EXPECT_THAT(failure_of([] { job("model=llama-3-8b,chips=4,max_chips=2"); }),
              HasSubstr("the pins take 4 chips"));
}

TEST(Search, AClosedLoopsClaimSurvivesABenchmark) {
  const std::string keys = "model=llama-3-8b,software=vllm,chips=1,";
  const Deployed claim("h100-sxm5", keys + "arrivals=closed,slo.tpot=20 ms");
  EXPECT_THAT(claim->tpot.mean.value, between(19e-3, 20.001e-3));
  const Deployed run("h100-sxm5", fmt::format("{}concurrency={},length_spread=0.5,waves=40,chunk_tokens={}",
                                              keys, claim->batch, claim->chunk_tokens));
  EXPECT_NEAR(run->tpot.mean / claim->tpot.mean, 1, 0.08);
  EXPECT_NEAR(run->perf / claim->perf, 1, 0.08);
}

TEST(Search, AutoTakesTwoPoolsOnlyWhereTheyPay) {
  const auto pools = [](const std::string& keys) {
    return Deployed("h100-sxm5", "model=llama-3-8b,pools.prefill=auto," + keys).deployment.pools.size();
  };
  // Long prompts stall decodes past a tight target.
  EXPECT_EQ(pools("prompt_tokens=8000,output_tokens=100,slo.tpot=12 ms"), 2);
  EXPECT_EQ(pools("prompt_tokens=8000,output_tokens=100,slo.tpot=12 ms,chips=1"), 1);
  EXPECT_EQ(pools("prompt_tokens=128,output_tokens=1000,max_chips=2"), 1);
}

}  // namespace
}  // namespace tcosim::test
