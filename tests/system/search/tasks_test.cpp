// Plain inference and training.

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

const std::string a100 = "a100-sxm4-80gb";

TEST(Training, PublishedStepTimes) {
  // Korthikanti et al., arXiv:2205.05198, table 5, as Calculon quotes it.
  const TempFolder folder;
  double error = 0;
  for (const auto& [layers, width, heads, stages, interleave, batch, micro, full, selective] :
       {std::tuple{48, 6144, 64, 1, 1, 4, 4, 1.42, 1.10},
        {96, 12288, 96, 8, 3, 64, 1, 18.13, 13.75},
        {105, 20480, 128, 35, 3, 280, 1, 49.05, 37.83},
        {128, 25600, 160, 64, 1, 512, 1, 94.42, 71.49}}) {
    const std::string model = folder.write(
        "m.json",
        fmt::format(
            R"({{"model_type": "gpt2", "n_layer": {}, "n_embd": {}, "n_head": {}, "n_positions": 2048, "vocab_size": 51200}})",
            layers, width, heads));
    const std::string keys = fmt::format(
        "model={},task=train,dtype=fp16,batch={},micro_batch={},tensor_parallel=8,pipeline_parallel={},chips="
        "{},interleave={},fused_attention=false,",
        model, batch, micro, stages, 8 * stages, interleave);
    error +=
        std::abs(Deployed(a100, keys + "recompute=full,sequence_parallel=false")->time.value / full - 1) / 8;
    error += std::abs(Deployed(a100, keys + "recompute=selective")->time.value / selective - 1) / 8;
  }
  EXPECT_LT(error, 0.1);
}

TEST(Training, AQuarterOfTheChipsEachWorkFourTimesAsLong) {
  const std::string keys =
      "model=llama-3.2-1b,task=train,batch=1024,micro_batch=4,tensor_parallel=1,pipeline_parallel=1,chips=";
  const Deployed many(a100, keys + "256");
  const Deployed few(a100, keys + "64");
  const auto forward = [](const Deployed& run) { return run->explain().front().calls; };
  EXPECT_EQ(forward(few), 4 * forward(many));
  EXPECT_THAT(few->time / many->time, between(3, 4));
  EXPECT_THAT(few->utilisation, between(0.35, 0.8));
}

TEST(Training, BubblesShrinkWithInterleaving) {
  const auto bubble = [](int interleave) {
    const Deployed run(
        a100,
        fmt::format(
            "model=llama-3-8b,task=train,batch=8,micro_batch=1,chips=4,pipeline_parallel=4,interleave={}",
            interleave));
    Seconds idle;
    Seconds passes;
    for (const system::OperatorRun& each : run->explain()) {
      if (each.timed.op.name == "pipeline_bubble") idle += each.time;
      if (each.timed.op.name.find('.') != std::string::npos) passes += each.time;
    }
    return idle / passes;
  };
  // Even stages would idle for 3 of 8 micro-batches. The busiest takes a little more, and the others less.
  EXPECT_THAT(bubble(1), between(0.95 * 3 / 8, 3.0 / 8));
  EXPECT_NEAR(bubble(2), bubble(1) / 2, 1e-4);
}

TEST(Training, EveryReplicaNeedsAMicroBatch) {
  const std::string keys = "model=llama-3.2-1b,task=train,chips=16,batch=4";
  EXPECT_THAT(refusal_of(a100, keys + ",tensor_parallel=1,pipeline_parallel=1"),
              AllOf(HasSubstr("16 data-parallel replicas"), HasSubstr("'batch' of 16 or more")));
  EXPECT_LE(Deployed(a100, keys)->plan.data, 4);
  EXPECT_EQ(Deployed(a100, keys + ",micro_batch=4")->micro_batch, 4);
}

TEST(Training, ShardingAndRecomputationSaveMemory) {
  const auto memory = [](const std::string& keys) {
    return Deployed(
               a100,
               "model=llama-3.2-1b,task=train,batch=8,chips=8,tensor_parallel=1,pipeline_parallel=1," + keys)
        ->memory;
  };
  for (const auto& [sharding, bytes] :
       {std::pair{"none", 18.0}, {"optimiser", 7.5}, {"gradients", 4}, {"weights", 2.25}}) {
    const system::MemoryUse use = memory(std::string("sharding=") + sharding);
    EXPECT_DOUBLE_EQ((use.weights + use.state).value, bytes * 1'235'814'400) << sharding;
  }
  // Each layer's scores and their softmax, of 32 heads, against one layer's.
  EXPECT_EQ((memory("fused_attention=false,recompute=none").activations -
             memory("fused_attention=false,recompute=selective").activations)
                .value,
            15 * 2.0 * (2 * 32 * 2048 * 2048 + 2048 * 2048));
  EXPECT_LT(memory("recompute=full").activations, memory("recompute=none").activations / 2);
}

TEST(Training, OnlyTheRowsThatAStepLooksUpAreUpdated) {
  const Deployed run("h100-sxm5", "model=dlrm,task=train,chips=8,batch=65536");
  const std::vector<system::OperatorRun> operators = run->explain();
  const auto adam = std::ranges::find(operators, "adam",
                                      [](const system::OperatorRun& each) { return each.timed.op.name; });
  // 26 rows of 128 for each sample, and 30 bytes for each of their parameters.
  EXPECT_LT(adam->timed.activity.dram.value, 65'536 * 26 * 128 * 30.0);
}

TEST(Training, ARunHasALengthAndACost) {
  const Json run =
      ask("run --chip h100-sxm5 --model llama-3.2-1b --task train --chips 8 --arg "
          "tokens=1e12,tensor_parallel=1,pipeline_parallel=1");
  const double days = run["run_days"];
  EXPECT_NEAR(days * 86'400 * run["tokens_per_s"].get<double>(), 1e12, 1);
  EXPECT_THAT(run["run_usd"].get<double>() / (days * 24 * 8), between(1.2, 2.4));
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

TEST(Training, AMicroBatchOverTheTdpDoesNotRuleOutSmallerOnes) {
  const std::string keys = "model=llama-3.2-1b,task=train,chips=1";
  const Deployed searched("a100-sxm4-80gb", keys, "tdp=50 W");
  EXPECT_GE(searched->perf, Deployed("a100-sxm4-80gb", keys + ",micro_batch=1", "tdp=50 W")->perf);
}

}  // namespace
}  // namespace tcosim::test
