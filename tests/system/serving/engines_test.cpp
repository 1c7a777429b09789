#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

engine::Server server_on(const std::string& software, const std::string& name) {
  const engine::Software loaded = engine::load_software({software});
  return engine::SuitedSoftware(&loaded, chip(name).chip).server;
}

std::string launch_of(const std::string& name, const std::string& keys) {
  return Deployed(name, keys)->details().launch;
}

TEST(Engines, BudgetsFollowTheDevicesMemory) {
  for (const auto& [name, vllm, sglang] : {std::tuple{"l4", 2048, 2048},
                                           {"l40s", 2048, 4096},
                                           {"a100-sxm4-80gb", 2048, 8192},
                                           {"h100-sxm5", 8192, 8192},
                                           {"b200", 16384, 16384},
                                           {"mi300x", 16384, 16384}}) {
    EXPECT_EQ(server_on("vllm", name).chunk_tokens, vllm) << name;
    EXPECT_EQ(server_on("sglang", name).chunk_tokens, sglang) << name;
  }
}

TEST(Engines, AListOfServersOverridesAnIncludedOneAndAMapReplacesIt) {
  const TempFolder folder;
  EXPECT_EQ(
      server_on(folder.write("a.yaml", "include: vllm\nserver: [{chunk_tokens: 64}]\n"), "b200").block_tokens,
      16);
  EXPECT_EQ(
      server_on(folder.write("a.yaml", "include: vllm\nserver: [{chunk_tokens: 64}]\n"), "b200").chunk_tokens,
      64);
  EXPECT_EQ(
      server_on(folder.write("b.yaml", "include: vllm\nserver: {chunk_tokens: 64}\n"), "b200").block_tokens,
      1);
}

/// vLLM 0.19 reports room for 58.1 and 36.2 requests of 8,192 tokens.
TEST(Engines, TheCacheHoldsWhatVllmsDoes) {
  for (const auto& [model, held] : {std::pair{"llama-3.1-8b", 58.1}, {"qwen3-14b", 36.2}})
    EXPECT_NEAR(Deployed("h100-sxm5", fmt::format("model={},software=vllm,chips=1,concurrency=200,prompt_"
                                                  "tokens=8000,output_tokens=192,usable_memory=0.95",
                                                  model))
                    ->batch,
                held, 1.5);
}

TEST(Engines, AdmittingOnThePromptRunsMoreLongAnswersAtOnce) {
  const std::string keys =
      "model=qwen3-32b,chips=1,prompt_tokens=256,output_tokens=4096,length_spread=0.5,concurrency=64,usable_"
      "memory=0.92,software=";
  const Deployed vllm("h100-sxm5", keys + "vllm");
  EXPECT_GT(vllm->batch, 1.5 * Deployed("h100-sxm5", keys + "tensorrt-llm")->batch);
  EXPECT_GT(vllm->preemptions, 0);
}

TEST(Engines, ASharedPrefixSavesMemoryAndAHitRateDoesNot) {
  const std::string keys =
      "model=llama-3-8b,chips=1,software=vllm,prompt_tokens=8000,output_tokens=192,concurrency=32,";
  const Deployed hits("h100-sxm5", keys + "prefix_hit_rate=0.96");
  const Deployed shared("h100-sxm5", keys + "shared_prefix_tokens=7680");
  EXPECT_NEAR(hits->memory.state.value / 131'072, 32 * 8192, 32 * 192);
  EXPECT_NEAR(shared->memory.state.value / 131'072, 7680 + 32 * 512, 2000);
  EXPECT_NEAR(shared->cached_share, 0.96, 0.005);
}

TEST(Engines, FusionsTakeKernelsAway) {
  const TempFolder folder;
  const auto launches = [&](const std::string& server) {
    const Deployed run(
        "h100-sxm5",
        "model=llama-3-8b,dtype=fp8,chips=2,tensor_parallel=2,batch=1,output_tokens=2,software=" +
            folder.write("s.yaml", "server: {" + server + "}\n"));
    double count = 0;
    for (const system::OperatorRun& op : run->explain())
      if (op.timed.op.name.starts_with("decode.")) count += op.calls * op.timed.each.launches;
    return count;
  };
  const double plain = launches("chunk_tokens: 8192");
  // Each of 32 layers has two norms and a gating kernel.
  EXPECT_EQ(plain - launches("fuses_quantising: true"), 32 * 3);
  EXPECT_EQ(plain - launches("fused_all_reduce: 1 MiB"), 32 * 2);
}

TEST(Launch, EachEngineGetsItsOwnFlagsForThePlan) {
  const std::string keys =
      "model=qwen3-30b-a3b,chips=4,tensor_parallel=1,expert_parallel=4,batch=64,kv_dtype=fp8,chunk_tokens="
      "2048,software=";
  EXPECT_THAT(
      launch_of("h200-sxm", keys + "vllm"),
      AllOf(HasSubstr("vllm serve qwen3-30b-a3b --tensor-parallel-size 1 --max-num-batched-tokens 2048 "
                      "--max-num-seqs 16"),
            HasSubstr("--data-parallel-size 4 --enable-expert-parallel"), HasSubstr("--kv-cache-dtype fp8")));
  EXPECT_THAT(launch_of("h200-sxm", keys + "sglang"),
              AllOf(HasSubstr("--tp-size 4 --chunked-prefill-size 8192 --max-running-requests 64"),
                    HasSubstr("--enable-dp-attention --dp-size 4 --ep-size 4")));
  EXPECT_THAT(launch_of("h200-sxm", keys + "tensorrt-llm"),
              AllOf(HasSubstr("--tp_size 4"), HasSubstr("--ep_size 4 --extra_llm_api_options <(echo '{"),
                    HasSubstr("enable_attention_dp: true")));
  EXPECT_EQ(launch_of("h200-sxm", "model=llama-3.2-1b,batch=1"), "");
}

TEST(Launch, AModelsNameStaysOneWord) {
  const TempFolder folder;
  const std::string model =
      folder.write("a b;{chunk}.json", R"({"model_type": "llama", "num_hidden_layers": 1})");
  EXPECT_THAT(launch_of("h200-sxm", "software=vllm,batch=1,model=" + model),
              HasSubstr("vllm serve 'a b;{chunk}' --"));
}

TEST(TokenCosts, PromptsTakeTheirShareOfTheTime) {
  const Deployed one("h100-sxm5", "model=llama-3-8b,chips=1,batch=1,prompt_tokens=4096,output_tokens=16");
  EXPECT_NEAR(one->details().prefill_share, one->ttft.mean / one->time, 0.01);
}

TEST(Launch, NamesWhatItCannotExpress) {
  EXPECT_THAT(launch_of("mi300x", "model=llama-3.2-1b,software=atom,batch=2,chips=2,pipeline_parallel=2"),
              testing::EndsWith("with no flag here: pipeline"));
  EXPECT_THAT(launch_of("h200-sxm", "model=llama-3.2-1b,software=vllm,batch=2,chips=16,tensor_parallel=16"),
              testing::EndsWith("with no flag here: nodes"));
  EXPECT_EQ(launch_of("mi300x", "model=llama-3.2-1b,software=tensorrt-llm,batch=1"), "");
}

}  // namespace
}  // namespace tcosim::test
