#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

const std::string deepseek = "model=deepseek-v3,tensor_parallel=1,";

/// The prompt tokens each second on a node of a prefill pool of 32 chips, with 16,384 tokens on each.
double prefill_rate(const std::string& name, const std::string& keys, int prompt) {
  const Deployed run(
      name,
      fmt::format(
          "{}chips=32,expert_parallel=32,chunk_tokens=16384,output_tokens=1,prompt_tokens={},batch={},{}",
          deepseek, prompt, 32 * 16384 / prompt, keys));
  return run->requests_per_second * prompt / 4;
}

/// The output tokens each second on a node of a decode pool, with `batch` requests on each chip.
double decode_rate(const std::string& name, const std::string& keys, int chips, int batch, int context) {
  const Deployed run(name, fmt::format("{0}chips={1},expert_parallel={1},batch={2},prompt_tokens={3},output_"
                                       "tokens=100,prefill.expert_parallel=32,{4}",
                                       deepseek, chips, chips * batch, context - 50, keys));
  return 8 * batch / run->tpot.mean.value;
}

/// LMSYS's blog of 5 May 2025.
TEST(WideExperts, SglangsPublishedRunsOnH100) {
  const std::string sglang = "software=sglang";
  for (const auto& [prompt, measured] : {std::pair{1024, 57'674}, {2048, 54'543}, {4096, 50'302}})
    EXPECT_NEAR(prefill_rate("h100-sxm5", sglang, prompt) / measured, 1, 0.2) << prompt;
  EXPECT_NEAR(prefill_rate("h100-sxm5", sglang + ",expert_skew=0", 4096) / 59'337, 1, 0.2);
  EXPECT_NEAR(decode_rate("h100-sxm5", sglang, 72, 256, 2000) / 22'282, 1, 0.2);
  EXPECT_NEAR(
      decode_rate("h100-sxm5", sglang + ",draft.model=self,draft.acceptance=0.6", 72, 128, 4000) / 17'373, 1,
      0.2);
}

/// DeepSeek's profile-data, and its account of production. Its own engine is taken as SGLang's kernels with
/// no time on the host.
TEST(WideExperts, DeepSeeksPublishedRunsOnH800) {
  const TempFolder folder;
  const std::string own =
      "software=" +
      folder.write("s.yaml",
                   "include: sglang\nserver: [{each_step: 0 s, each_request: 0 s, each_kernel: 0 s}]\n");
  EXPECT_NEAR(prefill_rate("h800", own + ",expert_skew=0", 4096) / 62'713, 1, 0.2);
  EXPECT_NEAR(decode_rate("h800", own + ",expert_skew=0", 128, 128, 4096) / 18'598, 1, 0.2);
  EXPECT_NEAR(decode_rate("h800", own, 144, 88, 4989) / 14'800, 1, 0.2);
}

TEST(WideExperts, TwoBatchesOverlapOnlyWhereThatPays) {
  const auto rate = [](const std::string& choice, int batch) {
    return decode_rate("h100-sxm5", "software=sglang,two_batch_overlap=" + choice, 72, batch, 2000);
  };
  // SGLang gained 25.5% with 256 requests on each chip, and lost with few.
  EXPECT_THAT(rate("auto", 256) / rate("off", 256), between(1.15, 1.5));
  EXPECT_LT(rate("on", 8), rate("off", 8));
  EXPECT_EQ(rate("auto", 8), rate("off", 8));
}

TEST(WideExperts, UnevenRoutingSlowsTheBusiestRankUntilItIsBalanced) {
  const auto rate = [](const std::string& keys) {
    return decode_rate("h200-sxm", "software=sglang," + keys, 64, 256, 1000);
  };
  EXPECT_LT(rate("experts_in_use=0.25"), 0.95 * rate("expert_skew=0"));
  EXPECT_GT(rate("redundant_experts=32"), 1.2 * rate("expert_skew=1.35"));
  EXPECT_EQ(rate("seed=1"), rate("redundant_experts=32"));
}

TEST(WideExperts, OneRanksPromptStallsAllUnlessPromptsAreHeld) {
  const auto run = [](const std::string& keys) {
    return Deployed(
               "h200-sxm",
               deepseek + "software=sglang,chips=32,expert_parallel=32,rate=3,prompt_tokens=8192," + keys)
        .deployment.outcome()
        .tpot.mean;
  };
  const Seconds no_prompts = run("prefix_hit_rate=0.999");
  EXPECT_GT(run("hold_prompts=0"), no_prompts * 3);
  EXPECT_LT(run("hold_prompts=50"), run("hold_prompts=0") * 0.6);
}

TEST(OwnDraft, IsOneMoreLayerThatSharesTheEmbeddingAndTheHead) {
  const std::string keys = "model=deepseek-v3,chips=8,tensor_parallel=8,expert_parallel=1,batch=4";
  const Deployed plain("b200", keys);
  const Deployed drafted("b200", keys + ",draft.model=self");
  // An eighth of 257 experts of 3 x 7168 x 2048 bytes, and the whole projection of 2 x 7168 x 7168 in bf16.
  // Attention adds 2%.
  EXPECT_NEAR((drafted->memory.weights - plain->memory.weights).value /
                  (257.0 * 3 * 7168 * 2048 / 8 + 4.0 * 7168 * 7168),
              1.02, 0.02);
  EXPECT_NEAR(drafted->memory.state / plain->memory.state, 62.0 / 61, 1e-9);
  EXPECT_THAT(plain->tpot.mean / drafted->tpot.mean, between(1.25, 1.85));
  EXPECT_THAT(failure_of([] { job("model=llama-3-8b,draft.model=self"); }),
              HasSubstr("has no multi-token prediction layers"));
}

TEST(WideExperts, APromptThatSpillsIntoASecondIterationChangesLittle) {
  for (const std::string software : {"vllm", "tensorrt-llm"}) {
    const auto tpot = [&](int prompt) {
      return Deployed("h200-sxm",
                      fmt::format(
                          "{}software={},chips=32,expert_parallel=32,rate=4,hold_prompts=50,prompt_tokens={}",
                          deepseek, software, prompt))
          ->tpot.mean;
    };
    EXPECT_THAT(tpot(8192) / tpot(8000), between(0.9, 1.3)) << software;
  }
}

}  // namespace
}  // namespace tcosim::test
