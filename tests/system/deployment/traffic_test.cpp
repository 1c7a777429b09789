#include <numeric>

#include <fmt/ranges.h>

#include "helpers/job.hpp"
#include "tcosim/system/deployment/handover.hpp"

namespace tcosim::test {
namespace {

const std::string h100 = "h100-sxm5";
const std::string llama = "model=llama-3-8b,chips=1,";
const std::string small = "model=llama-3.2-1b,software=vllm,chips=1,";

TEST(Traffic, AGivenLoadGetsTheFewestCopiesThatMeetItsTargets) {
  const std::string keys = "model=llama-3.2-1b,tensor_parallel=1,slo.tpot=5 ms,rate=400";
  const Deployed enough(h100, keys);
  EXPECT_GT(enough->plan.data, 1);
  EXPECT_NEAR(enough->perf, 400 * 256, 2500);
  EXPECT_THAT(refusal_of(h100, fmt::format("{},pipeline_parallel=1,chips={}", keys, enough->plan.data - 1)),
              HasSubstr(", but "));
  EXPECT_THAT(refusal_of(h100, keys + ",pipeline_parallel=1,chips=1"), HasSubstr("but 400 arrive"));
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
  // Routing by load evens out the batches.
  EXPECT_THAT(tpot(1000) / tpot(1), between(0.8, 1));
  EXPECT_EQ(tpot(1000), tpot(4));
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
  const std::string keys =
      "model=llama-3-8b,pools.prefill=none,slo.ttft=200 ms,trace=" + folder.write("t.csv", rows);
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
  EXPECT_THAT(refusal_of(h100, small + "rate=5000," + trace), HasSubstr("but 5000 arrive"));
}

TEST(Pools, ShareTheWorkInWholeCopies) {
  const std::string keys =
      "model=llama-3-8b,software=vllm,prompt_tokens=8000,output_tokens=100,slo.ttft=2 s,slo.tpot=30 "
      "ms,pools.decode=h200-sxm";
  const workload::Job work = job(keys);
  const system::Deployment screened =
      system::deploy(work, system::devices_for(work, chip(h100)), system::Scrutiny::Screened).or_throw();
  const system::Outcome* apart = &screened.outcome();
  const system::Pool& prefill = screened.pools[0];
  EXPECT_EQ(prefill.device->description.chip.name, h100);
  EXPECT_EQ(screened.pools[1].device->description.chip.name, "h200-sxm");
  EXPECT_GT(prefill.outcome.plan.chips(), apart->plan.chips());
  EXPECT_LE(apart->perf, prefill.outcome.perf);
  // 8,000 tokens of 128 KiB go through 90% of a port of 50 GB/s.
  EXPECT_NEAR((apart->ttft.mean - prefill.outcome.ttft.mean).value * apart->plan.chips() / apart->plan.data,
              0.0233, 1e-4);
  const Deployed run(h100, keys);
  EXPECT_NEAR(run.deployment.perf_per_chip() / screened.perf_per_chip(), 1, 0.1);
  EXPECT_THAT(run->tpot.tail.value, between(10e-3, 33e-3));
  EXPECT_THAT(run->ttft.tail.value, between(0.2, 2.2));
}

TEST(Pools, TheCacheTakesTheFastestPath) {
  const auto transfer = [](const std::string& name, int chips) {
    const Deployed run(
        name, fmt::format(
                  "model=llama-3-8b,batch=64,tensor_parallel=1,pipeline_parallel=1,chips={},prefill.chips=1",
                  chips));
    return system::handover_between(run.work, run.deployment.pools[0], run.deployment.pools[1])
        .transfer(8192)
        .value;
  };
  // 1 GiB goes through 90% of a port of 50 GB/s, or through about 82% of NVLink's 450.
  EXPECT_NEAR(transfer(h100, 8), 0.0239, 1e-4);
  EXPECT_NEAR(transfer(h100, 7), 0.0029, 2e-4);
  EXPECT_LT(transfer("gb200", 64), 0.002);
}

TEST(Pools, ASharedQueueLetsEachPrefillReplicaDoMore) {
  const auto each = [](int chips) {
    const Deployed run(
        h100,
        fmt::format(
            "model=llama-3-8b,prompt_tokens=8000,output_tokens=2,slo.ttft=600 "
            "ms,chips=8,prefill.tensor_parallel=1,prefill.pipeline_parallel=1,prefill.chips={},simulate=true",
            chips));
    EXPECT_LT(run->ttft.tail.value, 0.7) << chips;
    return run->requests_per_second / chips;
  };
  EXPECT_GT(each(16), 1.5 * each(1));
}

TEST(Pools, PinsAreCheckedAndKept) {
  const Deployed run(h100,
                     "model=llama-3-8b,concurrency=32,chips=2,prefill.chips=4,prefill.tensor_parallel=2,"
                     "prefill.pipeline_parallel=1");
  EXPECT_EQ(describe(run.deployment.pools[0].outcome.plan), "4 chips (tensor 2, data 2)");
  EXPECT_EQ(run->simulated, 320);
  EXPECT_EQ(Deployed(h100, llama + "batch=1,pools.prefill=none").deployment.pools.size(), 1);
  EXPECT_THAT(failure_of([] { job(llama + "prefill.chips=3,prefill.tensor_parallel=2"); }),
              HasSubstr("a multiple of 2 chips"));
  EXPECT_THAT(failure_of([] { job(llama + "prefill.chips=1,pools.prefill=none"); }),
              HasSubstr("no prefill pool"));
}

TEST(Traffic, RequestsFollowTheirPrefixesAcrossReplicas) {
  const TempFolder folder;
  // Seven conversations take turns, each with eight blocks of its own.
  std::string rows;
  for (int i = 0; i < 140; ++i) {
    std::vector<int> ids(8);
    std::iota(ids.begin(), ids.end(), 8 * (i % 7));
    rows += fmt::format(R"({{"timestamp": {}, "input_length": 4096, "output_length": 64, "hash_ids": [{}]}})"
                        "\n",
                        50 * i, fmt::join(ids, ", "));
  }
  const Deployed run(h100, "model=llama-3-8b,tensor_parallel=1,pipeline_parallel=1,chips=4,trace=" +
                               folder.write("t.jsonl", rows));
  EXPECT_NEAR(run->cached_share, 133.0 / 140, 0.02);
}

TEST(Traffic, ClientsThatMissATargetAreInfeasible) {
  EXPECT_THAT(refusal_of(h100, llama + "concurrency=200,slo.tpot=10 ms"),
              HasSubstr("for each token with 200 clients, but the target is 10 ms"));
}

TEST(Pools, APinnedPoolThatIsTheLimitEndsTheSearch) {
  EXPECT_THAT(refusal_of(h100, llama + "rate=200,pools.prefill=design"), HasSubstr("but 200 arrive"));
  EXPECT_THAT(failure_of([] { job(llama + "output_tokens=1,pools.prefill=design"); }),
              HasSubstr("nothing to do"));
}

TEST(Pools, OneClientNeedsOnePrefillReplica) {
  const Deployed run(h100, llama + "concurrency=1,pools.prefill=design,prompt_tokens=8000,output_tokens=4");
  EXPECT_EQ(run.deployment.pools[0].outcome.plan.data, 1);
}

TEST(Traffic, ClientsGetTheReplicasThatTheirTargetNeeds) {
  EXPECT_GT(
      Deployed(h100, "model=llama-3-8b,tensor_parallel=1,pipeline_parallel=1,concurrency=200,slo.tpot=15 ms")
          ->plan.data,
      1);
}

TEST(Traffic, ClientsThatWaitForTheTokenBudgetAreNotInTheBatch) {
  EXPECT_LT(Deployed(h100, llama + "concurrency=90,prompt_tokens=4096,output_tokens=8")->batch, 20);
}

}  // namespace
}  // namespace tcosim::test
