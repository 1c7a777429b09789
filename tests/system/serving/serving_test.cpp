#include "tcosim/system/serving/serving.hpp"

#include <fmt/ranges.h>

#include "helpers/job.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/serving/scheduler.hpp"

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
  // 20 GiB less 14.96 of weights and 0.09 of activations leave room for 31 caches of 160 MiB.
  const std::string keys = llama + "usable_memory=1,chunk_tokens=1024,";
  const std::string size = "dram.size=20 GiB,dram.visible=1";
  EXPECT_EQ(Deployed(h100, keys + "batch=31", size)->batch, 31);
  EXPECT_THAT(refusal_of(h100, keys + "batch=32", size), HasSubstr("KV cache 5 GiB"));
  EXPECT_EQ(Deployed(h100, keys + "concurrency=100", size)->batch, 31);
  EXPECT_EQ(Deployed(h100, keys + "concurrency=100", "dram.size=40 GiB,dram.visible=0.5")->batch, 31);
  EXPECT_EQ(Deployed(h100, keys + "concurrency=100,kv_dtype=fp8", size)->batch, 63);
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
  for (const std::string keys : {"model=llama-3.1-405b,batch=1,", "model=llama-3-8b,task=train,",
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
  const Deployed run(h100, small + "output_tokens=1,batch=1");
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
  const std::string one = llama + "software=vllm,batch=1,prompt_tokens=4096,";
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

/// A server whose every iteration takes a second, and all else next to nothing.
class Iterations : public testing::Test {
 protected:
  /// When each request got its first and last token.
  std::string times(const std::string& server, const std::vector<workload::Request>& requests,
                    const std::string& changes = "") {
    const workload::Job work =
        job("model=llama-3.2-1b,usable_memory=1,software=" +
            folder_.write("s.yaml",
                          "include: vllm\nserver: {each_step: 1 s, chunk_tokens: 100" + server + "}\n"));
    const system::Devices devices = system::devices_for(work, chip(h100, changes));
    system::Replica replica(work, {}, devices[0]->runner, system::Role::Both);
    std::vector<std::string> texts(requests.size());
    system::replay(replica, system::stream_of(requests, requests.size()), [&](const system::Served& served) {
      texts[served.id] = fmt::format("{:.0f}-{:.0f} ", served.first.value, served.last.value);
    }).or_throw();
    return fmt::format("{}", fmt::join(texts, ""));
  }

 private:
  TempFolder folder_;
};

TEST_F(Iterations, PromptsFillWhatAnswersLeave) {
  // The second prompt gets 50 tokens, then 99 beside the first's answer, and then its last one.
  const std::vector<workload::Request> requests{
      {Seconds{0}, 50, 4}, {Seconds{0}, 150, 2}, {Seconds{20}, 10, 1}};
  EXPECT_EQ(times("", requests), "1-4 3-4 21-21 ");
  EXPECT_EQ(times(", mixes_phases: false", requests), "1-5 2-3 21-21 ");
  EXPECT_EQ(times(", most_requests: 1", requests), "1-4 6-7 21-21 ");
}

TEST_F(Iterations, ARequestWaitsForRoomForItsWholeAnswer) {
  // The weights take 2,357 MiB, and 100 tokens 3.1 MiB, so only one such request fits.
  const std::vector<workload::Request> requests{{Seconds{0}, 50, 250}, {Seconds{0}, 50, 250}};
  EXPECT_EQ(times("", requests, "dram.size=2376 MiB,dram.visible=1").substr(0, 5), "1-250");
  EXPECT_THAT(times("", requests, "dram.size=2376 MiB,dram.visible=1"), HasSubstr(" 251-"));
  EXPECT_THAT(times("", requests), HasSubstr(" 1-"));
}

TEST_F(Iterations, AnArrivalEndsARunOfLikeOnes) {
  // The second prompt joins the iteration that starts at 31 s.
  EXPECT_EQ(times("", {{Seconds{0}, 10, 100}, {Seconds{30.5}, 10, 20}}), "1-100 32-51 ");
}

TEST_F(Iterations, TooManyAreRefusedLongBeforeTheyHaveRun) {
  // Each takes 10,000 iterations of 100 tokens, so all would take 1,000,000,000.
  const std::vector<workload::Request> requests(100'000, {Seconds{0}, 1'000'000, 1});
  EXPECT_THAT(failure_of([&] { times("", requests); }), HasSubstr("at the pace of the first"));
}

TEST(Traffic, AGivenLoadGetsTheFewestCopiesThatMeetItsTargets) {
  const std::string keys = "model=llama-3.2-1b,software=vllm,tensor_parallel=1,slo.tpot=10 ms,rate=200";
  const Deployed enough(h100, keys);
  EXPECT_GT(enough->plan.data, 1);
  EXPECT_NEAR(enough->perf, 200 * 256, 2500);
  EXPECT_THAT(refusal_of(h100, fmt::format("{},pipeline_parallel=1,chips={}", keys, enough->plan.data / 2)),
              HasSubstr("but the target is 10 ms"));
  EXPECT_THAT(refusal_of(h100, keys + ",pipeline_parallel=1,chips=1"), HasSubstr("but 200 arrive"));
}

TEST(Traffic, ARateThatPinnedChipsCannotKeepUpWithIsInfeasible) {
  EXPECT_THAT(refusal_of(h100, llama + "software=vllm,rate=30"), HasSubstr("but 30 arrive"));
}

TEST(Traffic, ALightLoadGetsTheSmallestPlanAndALargeFleetWarmsUp) {
  EXPECT_EQ(Deployed(h100, "model=llama-3.1-70b,software=vllm,rate=0.1,slo.tpot=60 ms")->plan.chips(), 2);
  const auto tpot = [](int chips) {
    return Deployed(
               h100,
               fmt::format(
                   "model=llama-3-8b,software=vllm,tensor_parallel=1,pipeline_parallel=1,chips={},rate={}",
                   chips, 15 * chips))
        ->tpot.p99;
  };
  EXPECT_NEAR(tpot(1000) / tpot(1), 1, 0.01);
}

TEST(Traffic, AFleetOfLikeReplicasCostsAsMuchToReplayAsAFew) {
  for (const std::string keys : {"batch={}", "slo.tpot=20 ms", "slo.tpot=20 ms,pools.prefill=design"}) {
    const auto each_chip = [&](std::int64_t chips) {
      const Deployed run(
          h100,
          fmt::format("model=llama-3.2-1b,tensor_parallel=1,pipeline_parallel=1,simulate=true,chips={},{}",
                      chips, replace_all(keys, "{}", std::to_string(chips * 64))));
      EXPECT_LE(run->simulated, 300'000) << keys;
      return std::pair{run->perf / chips, run->tpot.mean};
    };
    const auto [few, few_tpot] = each_chip(32);
    const auto [many, many_tpot] = each_chip(100'000);
    EXPECT_NEAR(many / few, 1, 0.03) << keys;
    EXPECT_NEAR(many_tpot / few_tpot, 1, 0.2) << keys;
  }
}

TEST(Traffic, BurstsShowInTheTail) {
  const TempFolder folder;
  const auto tail = [&](int gap) {
    std::string rows = "timestamp,prompt_tokens,output_tokens\n";
    for (int i = 0; i < 200; ++i) rows += fmt::format("{},4000,10\n", i / gap * gap);
    return Deployed(h100, small + "trace=" + folder.write("t.csv", rows))->ttft.p99;
  };
  EXPECT_GT(tail(50), tail(1) * 20);
}

TEST(Traffic, ABurstyTraceGetsTheFewestChipsOfAnySplit) {
  const TempFolder folder;
  std::string rows = "timestamp,prompt_tokens,output_tokens\n";
  for (int i = 0; i < 120; ++i) {
    const int burst = i / 40;
    rows += fmt::format("{},{},10\n", burst * 60 + i % 40 * 0.01, i % 8 == 0 ? 8000 : 500);
  }
  const std::string keys = "model=llama-3-8b,slo.ttft=200 ms,trace=" + folder.write("t.csv", rows);
  const std::string unsplit = keys + ",tensor_parallel=1,pipeline_parallel=1";
  const std::int64_t copies = Deployed(h100, unsplit)->plan.chips();
  EXPECT_THAT(refusal_of(h100, fmt::format("{},chips={}", unsplit, copies - 1)),
              HasSubstr("to the first token"));
  const std::int64_t best = Deployed(h100, keys)->plan.chips();
  EXPECT_LT(best, copies);
  EXPECT_EQ(best, Deployed(h100, keys + ",tensor_parallel=4")->plan.chips());
}

TEST(Traffic, AShortTraceAtARateDeliversThatRate) {
  const TempFolder folder;
  std::string rows = "timestamp,prompt_tokens,output_tokens\n";
  for (int i = 0; i < 50; ++i) rows += fmt::format("{},100,{}\n", i, i == 49 ? 2000 : 100);
  const std::string trace = "trace=" + folder.write("t.csv", rows);
  // The last answer outlasts all the arrivals, and must not be waited for.
  EXPECT_NEAR(Deployed(h100, small + "rate=50," + trace)->requests_per_second, 50, 1);
  EXPECT_LT(Deployed(h100, small + "rate=5000," + trace)->requests_per_second, 2500);
}

TEST(Pools, ShareTheWorkInWholeCopies) {
  const std::string keys =
      "model=llama-3-8b,software=vllm,prompt_tokens=8000,output_tokens=100,slo.ttft=2 s,slo.tpot=30 "
      "ms,pools.decode=h200-sxm";
  const Deployed apart(h100, keys);
  const system::Pool& prefill = apart.deployment.pools[0];
  EXPECT_EQ(prefill.device->description.chip.name, h100);
  EXPECT_EQ(apart.deployment.pools[1].device->description.chip.name, "h200-sxm");
  EXPECT_GT(prefill.outcome.plan.chips(), apart->plan.chips());
  EXPECT_LE(apart->perf, prefill.outcome.perf);
  // 8,000 tokens of 128 KiB go through 90% of a port of 50 GB/s.
  EXPECT_NEAR((apart->ttft.mean - prefill.outcome.ttft.mean).value * apart->plan.chips() / apart->plan.data,
              0.0233, 1e-4);
  const Deployed run(h100, keys + ",simulate=true");
  EXPECT_NEAR(run->perf / apart->perf, 1, 0.05);
  EXPECT_THAT(run->tpot.tail.value, between(15e-3, 33e-3));
  EXPECT_THAT(run->ttft.tail.value, between(0.2, 2.2));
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
