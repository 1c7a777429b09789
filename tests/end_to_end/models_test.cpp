#include "helpers/command.hpp"
#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

constexpr std::int64_t context = 32768;

TEST(RecentModels, HaveThePublishedParametersAndTheirCachesByHand) {
  for (const auto& [model, parameters, cached_values] :
       std::vector<std::tuple<std::string, std::int64_t, std::int64_t>>{
           {"deepseek-v3.2", 671'877'929'216, 61 * (576 + 128) * context},
           {"glm-5", 743'911'199'232, 78 * (576 + 128) * context},
           {"glm-5.2", 743'377'000'704, (78 * 576 + 21 * 128) * context},
           {"deepseek-v4-flash", 284'332'230'231,
            (21 * (512 + 128) / 4 + 20 * 512 / 128) * context + 43 * 128 * 512},
           {"minimax-m2.5", 228'689'748'992, 62 * 2 * 8 * 128 * context},
           {"gemma-4-26b-a4b", 25'233'141'760, 5 * 2 * 2 * 512 * context + 25 * 2 * 8 * 256 * 1024},
           {"nemotron-3-nano-30b-a3b", 31'577'937'344, 6 * 2 * 2 * 128 * context},
           {"kimi-linear-48b-a3b", 49'122'675'072, 7 * 576 * context},
           {"olmo-3.1-32b", 32'233'522'176, 2 * 8 * 128 * (16 * context + 48 * 4096)}}) {
    const Json found = ask(fmt::format("inspect {} --arg context={}", model, context));
    EXPECT_EQ(found["parameters"], parameters) << model;
    EXPECT_EQ(found["kv_cache_bytes"], 2 * cached_values) << model;
  }
  EXPECT_EQ(ask("inspect nemotron-3-nano-30b-a3b --arg context=1")["state_bytes"],
            23 * (4096 * 128 * 4 + 6144 * 3 * 2));
  EXPECT_EQ(ask("inspect kimi-linear-48b-a3b --arg context=1")["state_bytes"],
            20 * (32 * 128 * 128 * 4 + 9 * 4096 * 2));
}

struct RecentModel : testing::TestWithParam<const char*> {};

TEST_P(RecentModel, IsServedAndTrainedInShardsOnBothStylesOfCore) {
  for (const char* chip : {"b200", "tpu-v7x"}) {
    const std::string run = fmt::format(
        "run --chip {} --model {} --arg "
        "software=ideal,tensor_parallel=2,pipeline_parallel=2,context_parallel=1,",
        chip, GetParam());
    const std::string experts = std::string_view(GetParam()).starts_with("olmo") ? "" : "expert_parallel=16,";
    EXPECT_THAT(
        ask(run + experts + "chips=32,batch=32,prompt_tokens=3000,output_tokens=8")["tpot_ms"].get<double>(),
        between(0.5, 500));
    const Json step = ask(run + experts +
                          "task=train,chips=512,batch=512,micro_batch=1,sequence=4096,interleave=1,sharding="
                          "weights,recompute=full");
    EXPECT_THAT(step["utilisation"].get<double>(), between(0.005, 0.8));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, RecentModel,
                         testing::Values("glm-5.2", "deepseek-v4-flash", "minimax-m2.5", "gemma-4-26b-a4b",
                                         "nemotron-3-nano-30b-a3b", "kimi-linear-48b-a3b", "olmo-3.1-32b"));

TEST(RecentModels, SparseAttentionPaysOnlyAtLongContext) {
  const auto tpot = [](const char* model, std::int64_t prompt) {
    return ask(fmt::format(
        "run --chip b200 --model {} --arg "
        "chips=16,tensor_parallel=1,expert_parallel=16,batch=128,prefix_hit_rate=1,prompt_tokens={}",
        model, prompt))["tpot_ms"]
        .get<double>();
  };
  EXPECT_GT(tpot("deepseek-v3.2", 1000), tpot("deepseek-v3", 1000));
  EXPECT_LT(tpot("deepseek-v3.2", 120'000), 0.85 * tpot("deepseek-v3", 120'000));
}

TEST(RecentModels, ScatteredReadsCostMoreThanAStream) {
  for (const char* chip : {"h100-sxm5", "tpu-v5p"}) {
    const auto microseconds = [&](const std::string& kernel) {
      return ask(fmt::format("kernel {} --chip {}", kernel, chip))["time_us"].get<double>();
    };
    EXPECT_GT(microseconds("gather --arg m=1048576,n=4,entries=16777216"),
              2 * microseconds("elementwise --arg n=4194304,inputs=1"))
        << chip;
  }
}

TEST(RecentModels, ImagesAddTheirTokensAndTheirTower) {
  const std::string run = "run --chip h100-sxm5 --model qwen3-vl-30b-a3b --arg chips=1,batch=1,";
  const Json text = ask(run + "prompt_tokens=2148");
  const Json seen = ask(run + "prompt_tokens=100,images=2");
  EXPECT_NEAR(seen["tpot_ms"].get<double>() / text["tpot_ms"].get<double>(), 1, 0.01);
  // Two images of 4,096 patches through 0.41 billion weights and 27 layers of attention are 10.9 TFLOP.
  EXPECT_THAT(seen["ttft_ms"].get<double>() - text["ttft_ms"].get<double>(), between(11, 45));
  expect_refusal("run --chip h100-sxm5 --model llama-3-8b --arg images=1", 2, "vision");
}

TEST(RecentModels, DiffusionIsPricedForEachImageOrClip) {
  const auto tflop = [](const std::string& model) {
    return 2e-12 * ask("inspect " + model)["macs"].get<double>();
  };
  const auto pass = [](double layers, double tokens, double width, double macs) {
    return 2e-12 * layers * tokens * (macs + 2 * tokens * width);
  };
  EXPECT_NEAR(tflop("flux.1-dev") / (28 * pass(57, 4608, 3072, 12 * 3072.0 * 3072)), 1, 0.005);
  EXPECT_NEAR(tflop("flux.1-dev --arg image_width=512,image_height=512,denoising_steps=4") /
                  (4 * pass(57, 1536, 3072, 12 * 3072.0 * 3072)),
              1, 0.005);
  EXPECT_NEAR(tflop("wan2.2-a14b") / (100 * pass(40, 32760, 5120, 5120.0 * (6 * 5120 + 2 * 13824 + 2 * 512))),
              1, 0.005);
  EXPECT_THAT(call("run --chip h100-sxm5 --model flux.1-dev --arg batch=1").out, HasSubstr("images/s"));
  EXPECT_THAT(call("run --chip b200 --model wan2.2-a14b --arg batch=1").out, HasSubstr("clips/s"));
  expect_refusal("run --chip b200 --model flux.1-dev --arg frames=9", 2, "a diffusion model of video");
}

TEST(RecentModels, BlocksThatShareTheirPicksFetchThemOnce) {
  const auto dram_bytes = [](int heads) {
    return ask(fmt::format(
        "kernel attention_sparse --chip h100-sxm5 --arg "
        "q_length=1024,heads={},kv_length=4000000,picks=2048,rank=512 --schedule walk=1,tile_q=16,split_k=1",
        heads))["dram_bytes"]
        .get<double>();
  };
  constexpr double picked = 1024.0 * 2048 * 512 * 2;
  EXPECT_NEAR(dram_bytes(16) / picked, 1, 0.05);
  EXPECT_NEAR(dram_bytes(64) / picked, 1, 0.15);
}

}  // namespace
}  // namespace tcosim::test
