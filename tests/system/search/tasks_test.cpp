// Plain inference.

#include "helpers/command.hpp"
#include "helpers/job.hpp"
#include "tcosim/system/inference/batch_queue.hpp"

namespace tcosim::test {
namespace {

TEST(Inference, ALimitThatDoesNotBindCostsNextToNothing) {
  // Here throughput falls by over half once a batch's activations no longer stay on chip.
  const std::string keys = "model=resnet-50,chips=1";
  const Deployed free("tpu-v6e", keys);
  EXPECT_LT(Deployed("tpu-v6e", keys + ",batch=1024")->perf, 0.6 * free->perf);
  EXPECT_THAT(Deployed("tpu-v6e", keys + ",slo.latency=100 ms")->perf / free->perf, between(0.98, 1));
}

TEST(Inference, ALimitTakesTheBatchThatDeliversMostWithinIt) {
  const std::string keys = "model=bert-base,sequence=128,chips=1,";
  const Deployed limited("tpu-v4i", keys + "slo.latency=15 ms");
  EXPECT_LE(limited->latency.tail.value, 15.001e-3);
  for (int batch = 1; batch <= 40; batch += 3) {
    const double time = Deployed("tpu-v4i", fmt::format("{}batch={}", keys, batch))->time.value;
    EXPECT_LE(system::BatchQueue::highest_load(batch, 15e-3 / time - 1, 0.99) * batch / time,
              1.03 * limited->perf)
        << batch;
  }
  EXPECT_THAT(refusal_of("tpu-v4i", keys + "slo.latency=0.1 ms"), HasSubstr("target is 100 us"));
}

TEST(Inference, ABatchOverTheTdpRulesOutOnlyItself) {
  const std::string keys = "model=resnet-50,chips=1";
  EXPECT_THAT(refusal_of("h100-sxm5", keys + ",batch=256", "tdp=150 W"), HasSubstr("over its TDP"));
  EXPECT_GE(Deployed("h100-sxm5", keys, "tdp=150 W")->perf,
            Deployed("h100-sxm5", keys + ",batch=2", "tdp=150 W")->perf);
}

TEST(Inference, ANetworkTooLargeForOneChipGetsStages) {
  EXPECT_THAT(refusal_of("tpu-v4i", "model=dlrm,chips=1"), HasSubstr("are usable"));
  EXPECT_GT(Deployed("tpu-v4i", "model=dlrm,batch=1024")->plan.pipeline, 1);
}

TEST(Inference, SwitchingModelsReloadsTheirWeights) {
  const std::vector<workload::Job> jobs{job("model=bert-base,sequence=128,slo.latency=2 s"),
                                        job("model=bert-large,sequence=128,slo.latency=2 s")};
  const auto first = [&](const std::string& changes) {
    const auto devices = [&](int i) { return system::devices_for(jobs[i], chip("tpu-v4i", changes)); };
    return system::deploy_in_turns(jobs, std::array{devices(0), devices(1)}).or_throw()[0];
  };
  const auto dram_bytes = [](const system::Deployment& deployment) {
    double bytes = 0;
    for (const system::OperatorRun& each : deployment.outcome().explain())
      if (!each.timed.op.weight.empty() && each.timed.op.name == "up")
        bytes += each.timed.activity.dram.value * each.calls;
    return bytes;
  };
  // Alone, the smaller would fit in 512 MiB; together they take 848.
  EXPECT_GE(dram_bytes(first("on_chip.size=512 MiB,on_chip.usable=1")), 12 * 768 * 3072 * 2);
  EXPECT_LE(dram_bytes(first("on_chip.size=8 GiB,on_chip.usable=1")), 12 * 3072 * 2 * 4)
      << "only the biases, for a few rows of tiles";
  const system::Deployment cramped =
      first("dram.size=800 MiB,network.bandwidth=10 GB/s,network.efficiency=1");
  const system::OperatorRun reload = cramped.outcome().explain().front();
  EXPECT_EQ(reload.timed.op.name, "reload_weights");
  EXPECT_NEAR(reload.time.value, 2 * 109'482'240 / 10e9, 1e-9);
}

TEST(Workload, KeysThatDoNotGoTogetherAreRefused) {
  for (const auto& [keys, words] : {std::pair{"model=bert-base,task=serve", "no decoder"},
                                    {"model=bert-base,slo.tpot=5 ms", "key of the task 'serve'"},
                                    {"model=llama-3-8b,sequence=5", "'prompt_tokens'"},
                                    {"model=llama-3-8b,promt_tokens=5", "prompt_tokens"},
                                    {"model=llama-3-8b,chips=6,tensor_parallel=4", "multiple of 4"},
                                    {"model=llama-3-8b,expert_parallel=2", "fewer than 2 experts"},
                                    {"model=llama-3-8b,pipeline_parallel=33", "only 32 layers"},
                                    {"model=llama-3-8b,batch=4,rate=1", "cannot both"},
                                    {"model=llama-3-8b,dtype=q4_0", "'weights'"},
                                    {"model=llama-3-8b,task=train,dtype=int4", "training in int4"},
                                    {"model=llama-3-8b,task=train,weights=q4_k", "only 'dtype'"},
                                    {"model=llama-3-8b,draft.tokens=3", "draft.model"}})
    EXPECT_THAT(failure_of([given = keys] { job(given); }), HasSubstr(words)) << keys;
}

TEST(Mix, CostsWhatItsWorkloadsDoAndNamesTheirWinners) {
  const TempFolder folder;
  const std::string study = R"(workloads:
  - {model: llama-3-8b, weight: 1000, batch: 16, chips: 1}
  - {model: bert-base, weight: 30, batch: 8, chips: 1}
designs: [a100-sxm4-80gb, h100-sxm5, tpu-v4i]
)";
  const Json result = ask("sweep " + folder.write("s.yaml", study));
  for (const Json& design : result["ranking"]) {
    double cost = 0;
    for (const Json& part : result["workloads"])
      if (part["design"] == design["design"])
        cost += (part["workload"] == "bert-base" ? 30 : 1000) / part["perf_per_tco"].get<double>();
    EXPECT_NEAR(design["perf_per_tco"].get<double>() * cost, 1, 1e-9);
  }
  EXPECT_EQ(result["ranking"].size(), 2);
  EXPECT_THAT(result["infeasible"][0]["reason"].get<std::string>(), HasSubstr("for llama-3-8b"));
  EXPECT_EQ(result["winners"][1]["design"], "tpu-v4i");

  expect_refusal("sweep " + folder.write("s.yaml", study + "share_chips: true\n"), 2, "the task 'infer'");
  const Json shared = ask("sweep " + folder.write("s.yaml", R"(share_chips: true
workloads: [{model: bert-base, weight: 3, slo.latency: 50 ms}, {model: vit-base, slo.latency: 50 ms}]
designs: [tpu-v4i]
)"));
  EXPECT_NEAR(shared["ranking"][0]["chips"], 1, 1e-9);
  EXPECT_NEAR(
      shared["workloads"][0]["tco_usd"].get<double>() + shared["workloads"][1]["tco_usd"].get<double>(),
      shared["ranking"][0]["tco_usd"], 1e-6);
  EXPECT_LE(shared["workloads"][0]["latency_p99_ms"], 50);
  EXPECT_NEAR(shared["workloads"][0]["batch"].get<double>() / 3,
              shared["workloads"][1]["batch"].get<double>(), 1);
}

}  // namespace
}  // namespace tcosim::test
