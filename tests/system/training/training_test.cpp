#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "helpers/command.hpp"
#include "helpers/job.hpp"
#include "tcosim/system/search/plan_search.hpp"

namespace tcosim::test {
namespace {

const std::string a100 = "a100-sxm4-80gb";
const std::string h100 = "h100-sxm5";

/// The time of the operators whose names contain this.
double seconds_in(const Deployed& run, const std::string& part) {
  Seconds all;
  for (const system::OperatorRun& each : run->explain())
    if (each.timed.op.name.find(part) != std::string::npos) all += each.time;
  return all.value;
}

workload::Training chosen(const Deployed& run) { return run->training.value_or(workload::Training{}); }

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
        "{},interleave={},fused_attention=false,tensor_overlap=off,software=mature,",
        model, batch, micro, stages, 8 * stages, interleave);
    error +=
        std::abs(Deployed(a100, keys + "recompute=full,sequence_parallel=false")->time.value / full - 1) / 8;
    error += std::abs(Deployed(a100, keys + "recompute=selective")->time.value / selective - 1) / 8;
  }
  EXPECT_LT(error, 0.1);
}

TEST(Training, AQuarterOfTheChipsEachWorkFourTimesAsLong) {
  const std::string keys =
      "model=llama-3.2-1b,task=train,batch=1024,micro_batch=4,tensor_parallel=1,pipeline_parallel=1,context_"
      "parallel=1,chips=";
  const Deployed many(a100, keys + "256");
  const Deployed few(a100, keys + "64");
  const auto forward = [](const Deployed& run) { return run->explain().front().calls; };
  EXPECT_EQ(forward(few), 4 * forward(many));
  EXPECT_THAT(few->time / many->time, between(3, 4));
  EXPECT_THAT(few->utilisation, between(0.35, 0.8));
}

TEST(Training, BubblesShrinkWithInterleaving) {
  const auto bubble = [](int interleave) {
    const Deployed run(a100, fmt::format("model=llama-3-8b,task=train,batch=8,micro_batch=1,chips=4,pipeline_"
                                         "parallel=4,recompute=none,interleave={}",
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
  EXPECT_THAT(bubble(1), between(0.9 * 3 / 8, 3.0 / 8));
  EXPECT_NEAR(bubble(2), bubble(1) / 2, 1e-4);
}

TEST(Training, EveryReplicaNeedsAMicroBatch) {
  const std::string keys = "model=llama-3.2-1b,task=train,chips=16,batch=4";
  EXPECT_THAT(refusal_of(a100, keys + ",tensor_parallel=1,pipeline_parallel=1,context_parallel=1"),
              AllOf(HasSubstr("16 data-parallel replicas"), HasSubstr("'batch' of 16 or more")));
  EXPECT_LE(Deployed(a100, keys)->plan.data, 4);
  EXPECT_EQ(Deployed(a100, keys + ",micro_batch=4")->training.value_or(workload::Training{}).micro_batch, 4);
}

TEST(Training, ShardingAndRecomputationSaveMemory) {
  const auto memory = [](const std::string& keys) {
    return Deployed(a100,
                    "model=llama-3.2-1b,task=train,batch=8,chips=8,tensor_parallel=1,pipeline_parallel=1,"
                    "context_parallel=1,offload=none," +
                        keys)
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
  EXPECT_NEAR(days * 86'400 * run["tokens_per_s"].get<double>() * run["goodput"].get<double>(), 1e12, 1);
  EXPECT_THAT(run["run_usd"].get<double>() / (days * 24 * 8), between(1.2, 2.4));
}

TEST(Training, AMicroBatchOverTheTdpDoesNotRuleOutSmallerOnes) {
  const std::string keys = "model=llama-3.2-1b,task=train,chips=1";
  const Deployed searched("a100-sxm4-80gb", keys, "tdp=50 W");
  EXPECT_GE(searched->perf, Deployed("a100-sxm4-80gb", keys + ",micro_batch=1", "tdp=50 W")->perf);
}

TEST(Training, Llama3OnItsPublishedPlans) {
  // arXiv:2407.21783, table 4, which counts half of attention's scores. It reports no overlap of
  // tensor-parallel collectives. Stragglers are not modelled, so ours may be faster.
  for (const auto& [sequence, batch, context, teraflops] :
       {std::tuple{8192, 2048, 1, 400.0}, {131072, 128, 16, 380.0}}) {
    const Deployed run(
        h100,
        fmt::format("model=llama-3.1-405b,task=train,software=mature,chips=16384,tensor_parallel=8,pipeline_"
                    "parallel=16,interleave=8,micro_batch=1,"
                    "tensor_overlap=off,context_method=all_gather,sequence={},batch={},context_parallel={}",
                    sequence, batch, context));
    const double each = (6 * 405e9 + 6.0 * 126 * 16384 * sequence) * run->perf / 16384 / 1e12;
    EXPECT_THAT(each / teraflops, between(0.8, 1.25)) << sequence;
  }
}

TEST(Training, DeepSeekV3OnItsPublishedPlan) {
  // arXiv:2412.19437: 14.8T tokens in 2.664M hours of 2,048 H800s, or 54.2 days.
  const std::string plan =
      "run --chip h800 --model deepseek-v3 --task train --chips 2048 --arg "
      "dtype=fp8,sequence=4096,batch=15360,tensor_parallel=1,"
      "context_parallel=1,pipeline_parallel=16,expert_parallel=64,optimiser_bytes=8,tokens=14.8e12,";
  const Json dualpipe = ask(plan + "pipeline_schedule=dualpipe");
  EXPECT_NEAR(dualpipe["run_days"].get<double>() / 54.2, 1, 0.25);
  const Json plain = ask(plan + "pipeline_schedule=1f1b,expert_overlap=off");
  EXPECT_GT(plain["run_days"].get<double>(), 1.2 * dualpipe["run_days"].get<double>());
  EXPECT_NEAR(dualpipe["weight_bytes"].get<double>() / plain["weight_bytes"].get<double>(), 2, 1e-9);
}

TEST(Training, TheOperatorsAddUpToTheStep) {
  for (const char* keys : {"model=qwen3-30b-a3b,chips=16,pipeline_parallel=2,expert_parallel=8,sequence=4096,"
                           "batch=64,expert_overlap=on",
                           "model=llama-3-8b,chips=4,sequence=32768,batch=8,tensor_parallel=2,context_"
                           "parallel=2,recomputed_layers=5,offload=both"}) {
    const Deployed run(h100, std::string("task=train,software=mature,") + keys);
    EXPECT_NEAR(seconds_in(run, "") / run->time.value, 1, 1e-6) << keys;
  }
}

TEST(Training, OverlapLeavesOnePieceOfATensorParallelCollective) {
  const auto gathering = [](const std::string& overlap) {
    return seconds_in(Deployed(h100,
                               "model=llama-3.1-70b,task=train,chips=32,tensor_parallel=4,pipeline_parallel="
                               "8,batch=8,micro_batch=1,recompute=none,tensor_overlap=" +
                                   overlap),
                      "forward.mlp_all_gather");
  };
  EXPECT_NEAR(gathering("on") / gathering("off"), 0.25, 0.03);
}

TEST(Training, FsdpHidesItsGathersOnlyUnderEnoughTokens) {
  const auto exposed = [](int sequence) {
    const Deployed run(h100,
                       fmt::format("model=llama-3-8b,task=train,chips=64,tensor_parallel=1,pipeline_parallel="
                                   "1,context_parallel=1,sharding=weights,batch=64,sequence={}",
                                   sequence));
    return seconds_in(run, "exchange_gradients") / run->time.value;
  };
  EXPECT_GT(exposed(256), 0.5);
  EXPECT_LT(exposed(16384), 0.03);
}

TEST(Training, TheEmbeddingAndTheHeadCountAsRunsOfLayers) {
  const std::string keys =
      "model=llama-3-8b,task=train,chips=2,pipeline_parallel=2,batch=8,offload=both,interleave=";
  EXPECT_EQ(chosen(Deployed(h100, keys + "17")).interleave, 17);
  EXPECT_THAT(failure_of([&] { job(keys + "18"); }), AllOf(HasSubstr("only 34 layers"), HasSubstr("is 17")));
}

TEST(Training, FormatsAndTheOptimiserSetAParametersBytes) {
  const auto bytes = [](const std::string& chip, const std::string& keys) {
    const system::MemoryUse use =
        Deployed(chip, "model=llama-3.2-1b,task=train,batch=1,chips=1," + keys)->memory;
    return (use.weights + use.state).value / 1'235'814'400;
  };
  EXPECT_DOUBLE_EQ(bytes(h100, "optimiser_bytes=8,gradient_bytes=2"), 12);
  EXPECT_DOUBLE_EQ(bytes(h100, "offload=optimiser"), 6);
  // Two copies of 4 bits, each with a scale of 8 for every 16.
  EXPECT_DOUBLE_EQ(bytes("b200", "dtype=nvfp4"), 16 + 2 * 4.5 / 8);
  EXPECT_DOUBLE_EQ(bytes(h100, "dtype=nvfp4"), 18);
}

TEST(Training, AllThreeMatmulsOfALayerRunInFp8) {
  const std::string keys =
      "model=llama-3-8b,task=train,chips=8,tensor_parallel=1,pipeline_parallel=1,context_parallel=1,batch=8,"
      "sequence=8192,recompute=none,dtype=";
  const Deployed narrow("b200", keys + "fp8");
  const Deployed wide("b200", keys + "bf16");
  for (const char* name : {"forward.down", "backward.down.weights"})
    EXPECT_LT(seconds_in(narrow, name), 0.75 * seconds_in(wide, name)) << name;
  EXPECT_LT(narrow->memory.activations, wide->memory.activations * 0.9);
}

TEST(Training, OffloadMakesRoomAndCostsTheHostsPort) {
  const std::string keys = "model=llama-3-8b,task=train,chips=1,batch=1,sequence=1024,";
  EXPECT_THAT(refusal_of(h100, keys + "offload=none"), HasSubstr("the fewest that have room are 2 chips"));
  EXPECT_THAT(refusal_of(h100, keys + "host_memory=10 GiB"), HasSubstr("are usable"));
  const Deployed run(h100, keys + "offload=optimiser");
  // 12 bytes for each of 8.03 billion parameters pass a port of 50 GB/s, a little of them under the backward
  // pass.
  EXPECT_NEAR(run->offloaded.value, 12 * 8.03e9, 1e8);
  EXPECT_THAT(seconds_in(run, "offload") / (12 * 8.03e9 / 50e9), between(0.9, 1));
}

TEST(Training, TheDefaultBatchSuitsTheModelAndTheChips) {
  const auto tokens = [](const std::string& keys) {
    return job("task=train,sequence=8192," + keys).workload.batch.value_or(0) * 8192;
  };
  EXPECT_EQ(tokens("model=llama-3-8b"), 1 << 22);
  EXPECT_EQ(tokens("model=llama-3.1-405b,chips=16384"), 1 << 24);
  EXPECT_EQ(tokens("model=llama-3-8b,chips=65536"), 1024 * 65536);
  EXPECT_EQ(tokens("model=llama-3-8b,chips=24") % (std::int64_t{24} * 8192), 0);
  EXPECT_THAT(job("task=train,model=llama-3-8b").assumptions, testing::Contains(HasSubstr("batch = 2048")));
}

TEST(Training, APlanThatDoesNotDivideOrFitNamesTheNearestThatDoes) {
  const std::string run = "run --chip h100-sxm5 --task train --model ";
  expect_refusal(run + "llama-3-8b --chips 12 --arg tensor_parallel=4,pipeline_parallel=2", 2,
                 "are 8 and 16");
  expect_refusal(run + "llama-3-8b --arg tensor_parallel=6", 2, "does is 4");
  expect_refusal(run + "llama-3-8b --arg context_parallel=3", 2, "are 2 and 4");
  expect_refusal(run + "llama-3-8b --arg pipeline_parallel=3,pipeline_schedule=dualpipe", 2, "even is 4");
  expect_refusal(run +
                     "llama-3-8b --chips 8 --arg "
                     "tensor_parallel=1,pipeline_parallel=1,context_parallel=1,batch=100,micro_batch=3",
                 3, "are 96 and 120");
  expect_refusal(run +
                     "llama-3.1-70b --chips 64 --arg "
                     "tensor_parallel=2,pipeline_parallel=1,context_parallel=1,sharding=optimiser",
                 3, "the nearest plan that has room is 64 chips (tensor ");
}

TEST(Training, NoPinnedPlanBeatsTheSearch) {
  std::mt19937 random(3);
  const auto pick = [&](std::initializer_list<const char*> values) {
    return values.begin()[random() % values.size()];
  };
  int compared = 0;
  for (const auto& [name, work] :
       {std::pair{"h100-sxm5", "model=llama-3.1-70b,chips=256,batch=128,sequence=8192"},
        {"tpu-v6e", "model=llama-3-8b,chips=16,batch=48,sequence=8192"},
        {"b200", "model=qwen3-30b-a3b,chips=32,batch=256,sequence=4096,dtype=fp8"}}) {
    const std::string keys = std::string("task=train,software=mature,") + work;
    const system::Workspace workspace{std::make_shared<system::KernelCache>(1, 1 << 30)};
    const auto deployed = [&, on = chip(name)](const workload::Job& each) {
      return system::deploy(each, system::devices_for(each, on, workspace));
    };
    const workload::Job open = job(keys);
    const Seconds searched = deployed(open)->outcome().time;
    const std::vector<workload::Mesh> plans =
        system::plans_for(open, chip(name).chip, open.workload.pins.chips.value_or(1), true);
    for (int i = 0; i < 60; ++i) {
      const workload::Mesh& plan = plans[random() % plans.size()];
      std::string pins =
          fmt::format(",tensor_parallel={},pipeline_parallel={},context_parallel={},expert_parallel={}",
                      plan.tensor, plan.pipeline, plan.context, plan.expert);
      pins += pick({"", ",micro_batch=1", ",micro_batch=2"});
      pins += pick({"", ",sharding=weights", ",sharding=optimiser"});
      pins += pick({"", "", ",recompute=none", ",recompute=mlp"});
      const workload::Job pinned = job(keys + pins);
      const auto found = deployed(pinned);
      if (!found) continue;
      ++compared;
      EXPECT_LE(searched, found->outcome().time * 1.01) << name << " " << keys << pins;
    }
  }
  EXPECT_GT(compared, 90);
}

TEST(Training, WhatTheSearchChoseCanBePinned) {
  for (const std::string keys :
       {"llama-3-8b --chips 24 --arg sequence=8192,batch=4",
        "llama-3-8b --chips 8 --arg batch=64,recompute=full", "qwen3-30b-a3b --chips 16 --arg batch=128",
        "llama-3.2-1b --chips 1 --arg sequence=512,batch=17"}) {
    const std::string command = "run --chip h100-sxm5 --task train --model " + keys;
    const Json searched = ask(command);
    std::string pins;
    for (const char* key : {"tensor_parallel", "expert_parallel", "context_parallel", "pipeline_parallel",
                            "micro_batch", "interleave", "pipeline_schedule", "context_method", "sharding",
                            "recompute", "recomputed_layers", "tensor_overlap", "expert_overlap", "offload"})
      if (keys.find(key) == std::string::npos)
        pins += fmt::format(",{}={}", key, replace_all(searched[key].dump(), "\"", ""));
    EXPECT_NEAR(ask(command + pins)["time_us"].get<double>() / searched["time_us"].get<double>(), 1, 1e-9)
        << keys << pins;
  }
}

TEST(Training, GatheredKeysAndValuesTakeMemory) {
  const auto activations = [](const std::string& method) {
    return Deployed(h100,
                    "model=llama-3-8b,task=train,chips=16,context_parallel=16,sequence=131072,batch=1,"
                    "offload=none,recompute=full,sharding=weights,context_method=" +
                        method)
        ->memory.activations.value;
  };
  // A layer's 8 heads of keys and of values, and their gradients, against two blocks of sixteen.
  EXPECT_DOUBLE_EQ(activations("all_gather") - activations("ring"),
                   2 * (131072.0 * 8 * 2 * 128 * 2) * 14 / 16);
}

}  // namespace
}  // namespace tcosim::test
