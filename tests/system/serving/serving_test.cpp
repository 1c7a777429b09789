#include "tcosim/system/serving/serving.hpp"

#include "helpers/job.hpp"
#include "tcosim/system/search/plan_search.hpp"

namespace tcosim::test {
namespace {

const std::string h100 = "h100-sxm5";
const std::string llama = "model=llama-3-8b,chips=1,";
const std::string small = "model=llama-3.2-1b,software=vllm,chips=1,";

TEST(Serving, OneRequestIsBoundByReadingTheWeights) {
  const Deployed one(h100, llama + "batch=1");
  // 15 GB of matrices at 3350 GB/s take 4.5 ms, and 1024 tokens of 14 GFLOP at 989 TFLOP/s take 14.5 ms.
  EXPECT_THAT(one->tpot.mean.value, between(4.5e-3, 7e-3));
  EXPECT_THAT(one->ttft.mean.value, between(14.5e-3, 25e-3));
  EXPECT_EQ(one->bottlenecks.largest(), engine::Bottleneck::Dram);
  // The time for each token leaves out the first.
  EXPECT_NEAR((one->ttft.mean + one->tpot.mean * 255).value, one->time.value, 1e-12);
}

TEST(Serving, TheOperatorsAddUpToTheRound) {
  const Deployed run(h100, small + "batch=51,output_tokens=101,draft.model=llama-3.2-1b");
  Seconds busy;
  for (const system::OperatorRun& op : run->explain()) busy += op.time;
  EXPECT_NEAR(run->perf, 51 * 101 / busy.value, 1e-6);
}

TEST(Serving, MemoryCapsTheBatch) {
  // 20 GiB less 14.96 of weights and 0.1 of activations leave 5,060 MiB. A cache grows from 128 MiB to 160,
  // so there is room for a whole one and 34 that are halfway.
  const std::string keys = llama + "usable_memory=1,chunk_tokens=1024,";
  const std::string size = "dram.size=20 GiB,dram.visible=1";
  EXPECT_EQ(Deployed(h100, keys + "batch=34", size)->memory.state.value, (160 + 33 * 144) * 0x1p20);
  EXPECT_THAT(refusal_of(h100, keys + "batch=36", size), HasSubstr("KV cache 5.078 GiB"));
  EXPECT_NEAR(Deployed(h100, keys + "concurrency=100", size)->batch, 34, 1.5);
  EXPECT_NEAR(Deployed(h100, keys + "concurrency=100", "dram.size=40 GiB,dram.visible=0.5")->batch, 34, 1.5);
  EXPECT_NEAR(Deployed(h100, keys + "concurrency=200,kv_dtype=fp8", size)->batch, 68, 3);
  EXPECT_THAT(refusal_of(h100, llama + "dtype=fp32", size), HasSubstr("weights 29.92 GiB"));
  // 811.7 GB.
  EXPECT_THAT(refusal_of(h100, "model=llama-3.1-405b,chips=1"), HasSubstr("weights 756 GiB"));
}

TEST(Serving, PinnedChipsThatLackRoomNameTheFewestThatHaveIt) {
  // 131.4 GiB of weights, and 73.6 usable on each chip.
  EXPECT_THAT(refusal_of(h100, "model=llama-3.1-70b,chips=1"),
              HasSubstr("the fewest that have room are 2 chips"));
  EXPECT_THAT(refusal_of(h100, "model=llama-3.1-405b,pipeline_parallel=3,tensor_parallel=1,chips=3"),
              HasSubstr("no plan for up to 4,096 chips has room"));
  for (const std::string keys : {"model=llama-3.1-405b,batch=1,", "model=llama-3-8b,task=train,offload=none,",
                                 "model=llama-3.1-70b,task=infer,dtype=fp32,batch=1,"}) {
    const std::string words = refusal_of(h100, keys + "chips=1");
    const int fewest = std::stoi(words.substr(words.find("room are ") + 9));
    EXPECT_EQ(refusal_of(h100, fmt::format("{}chips={}", keys, fewest)), "nothing was thrown") << keys;
    EXPECT_THAT(refusal_of(h100, fmt::format("{}chips={}", keys, fewest - 1)), HasSubstr("are usable"))
        << keys;
  }
}

TEST(Serving, WorkThatCannotStayUnderTheTdpIsInfeasible) {
  for (const char* task : {"batch=8", "task=infer", "task=train,sequence=128,batch=8"})
    EXPECT_THAT(refusal_of(h100, std::string("model=llama-3.2-1b,chips=1,") + task, "tdp=10 W"),
                HasSubstr("over its TDP of 10 W"));
  EXPECT_LE(Deployed(h100, small + "batch=8", "tdp=300 W")->mean_power.value, 300);
}

TEST(Serving, TargetsThatOneRequestMissesAreInfeasible) {
  EXPECT_THAT(refusal_of(h100, llama + "slo.tpot=2 ms"),
              AllOf(HasSubstr("for each token"), HasSubstr("target is 2 ms")));
  EXPECT_THAT(refusal_of(h100, llama + "slo.ttft=5 ms"), HasSubstr("to the first token"));
}

TEST(Serving, ASingleOutputTokenNeedsNoDecoding) {
  const Deployed run(h100, llama + "output_tokens=1,batch=1");
  EXPECT_EQ(run->tpot.mean, Seconds{});
  EXPECT_DOUBLE_EQ(run->perf, 1 / run->ttft.mean.value);
}

TEST(Serving, TheHostsTimeBelongsToTheSoftware) {
  const TempFolder folder;
  const auto tpot = [&](const std::string& server) {
    const std::string software = folder.write("s.yaml", "include: vllm\nserver: {" + server + "}\n");
    return Deployed(h100, "model=llama-3.2-1b,chips=1,batch=1,software=" + software)->tpot.mean.value;
  };
  EXPECT_NEAR(tpot("each_step: 3 ms, each_request: 1 ms") - tpot("each_step: 0 ms"), 4e-3, 1e-9);
}

TEST(Serving, CachedPrefixesAndDraftsChangeTheWork) {
  const std::string one = llama + "batch=1,prompt_tokens=4096,";
  const Deployed decode(h100, one + "seed=1");
  EXPECT_THAT(Deployed(h100, one + "prefix_hit_rate=0.75")->ttft.mean / decode->ttft.mean,
              between(0.25, 0.35));
  const auto gain = [&](const std::string& acceptance) {
    return decode->tpot.mean /
           Deployed(h100, one + "draft.model=llama-3.2-1b,draft.tokens=3,draft.acceptance=" + acceptance)
               ->tpot.mean;
  };
  // An iteration gains 1 + a + a^2 + a^3 tokens, whatever it costs.
  EXPECT_NEAR(gain("0.5") / gain("0"), 1.875, 1e-6);
  EXPECT_LT(gain("0"), 1);
  EXPECT_GT(gain("0.8"), 1.4);
}

TEST(SteadyState, MatchesTheIterationsOfAClosedLoop) {
  for (const std::string keys :
       {"software=vllm,batch=16", "software=vllm,batch=96,prompt_tokens=4000,output_tokens=100",
        "software=vllm,batch=64,prompt_tokens=3000,output_tokens=20,chunk_tokens=1024",
        "software=sglang,batch=64,prompt_tokens=2048", "software=vllm,concurrency=400,prompt_tokens=2048",
        "software=vllm,batch=32,prefix_hit_rate=0.5,draft.model=llama-3.2-1b"}) {
    const Deployed steady(h100, llama + keys);
    const Deployed run(h100, llama + keys + ",simulate=true,requests=4000");
    EXPECT_NEAR(run->perf / steady->perf, 1, 0.05) << keys;
    EXPECT_NEAR(run->tpot.mean / steady->tpot.mean, 1, 0.06) << keys;
    EXPECT_NEAR(run->mean_power / steady->mean_power, 1, 0.05) << keys;
  }
}

TEST(SteadyState, FindsTheRateAtWhichArrivalsStopMeetingTheirTargets) {
  const std::string brief = "prompt_tokens=128,output_tokens=128,slo.ttft=200 ms,slo.tpot=50 ms";
  for (const std::string& keys : std::vector<std::string>{
           "software=vllm,slo.ttft=2 s,slo.tpot=50 ms", "software=vllm,slo.tpot=15 ms",
           "software=vllm,slo.ttft=200 ms", "software=vllm,slo.tpot=20 ms,slo.percentile=90",
           "software=sglang,slo.tpot=30 ms", "output_tokens=16,slo.ttft=300 ms",
           "software=tensorrt-llm,slo.ttft=1 s,prompt_tokens=6000,output_tokens=30", "software=vllm," + brief,
           "software=sglang," + brief, brief}) {
    const Deployed steady(h100, llama + keys);
    EXPECT_GT(steady->ttft.p99, steady->ttft.mean) << keys;
    const auto at = [&](double share) {
      return refusal_of(
          h100, fmt::format("{}{},rate={},requests=8000", llama, keys, steady->requests_per_second * share));
    };
    EXPECT_EQ(at(0.75), "nothing was thrown") << keys;
    EXPECT_THAT(at(1.25), HasSubstr(", but ")) << keys;
  }
}

TEST(SteadyState, QueuesStayShortWithNoTargetForTheFirstToken) {
  for (const char* keys : {"slo.tpot=200 ms", "slo.tpot=1 ms,output_tokens=1"}) {
    const Deployed run(h100, small + keys);
    EXPECT_LT(run->ttft.p99, run->time * 2 + Seconds{1}) << keys;
  }
}

TEST(Plans, NoPinnedPlanBeatsTheSearch) {
  const std::string keys = "model=mixtral-8x7b,software=vllm,slo.tpot=20 ms";
  const Deployed best(h100, keys);
  EXPECT_GT(best->plan.chips(), 1);
  int feasible = 0;
  for (const std::int64_t chips : {2, 4, 8}) {
    for (const workload::Mesh& plan : system::plans_for(best.work, chip(h100).chip, chips, false)) {
      failure_of<InfeasibleError>([&] {
        const system::Outcome pinned =
            system::serve_steadily(best.work, plan, best.deployment.pools[0].device->runner).or_throw();
        EXPECT_LE(pinned.perf / chips, 1.03 * best->perf / best->plan.chips()) << describe(plan);
        ++feasible;
      });
    }
  }
  EXPECT_GT(feasible, 10);
}

TEST(Plans, StagesShareTheWeightsButDoNotSpeedOneRequest) {
  const std::string keys = "model=llama-3-8b,software=vllm,batch=1,";
  const Deployed one(h100, keys + "chips=1");
  const Deployed staged(h100, keys + "chips=4,pipeline_parallel=4");
  EXPECT_THAT(staged->tpot.mean / one->tpot.mean, between(1, 1.25));
  EXPECT_EQ(staged->memory.state, one->memory.state * 9 / 32) << "the stages have 8, 9, 9 and 6 layers";
  EXPECT_LT(staged->mean_power, one->mean_power * 0.6);
  // Eight layers, and the embedding.
  EXPECT_EQ(staged->memory.weights.value, 2 * (8.0 * 218'112'000 + 128'256 * 4096));
  EXPECT_THAT(Deployed(h100, keys + "chips=4,tensor_parallel=4")->tpot.mean / one->tpot.mean,
              between(0.25, 0.7));
}

}  // namespace
}  // namespace tcosim::test
