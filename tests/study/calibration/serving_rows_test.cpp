#include "helpers/command.hpp"
#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

const std::string header =
    "source,chip,model,chips,tensor_parallel,prefill.chips,concurrency,prompt_tokens,output_tokens\n";

std::string bench_result(int clients, int prompt, double tpot, double ttft, const std::string& more = "") {
  return fmt::format(
      R"({{"model_id": "meta-llama/Llama-3.2-1B-Instruct", "request_rate": "inf", "max_concurrency": {0}, "completed": {1},)"
      R"( "total_input_tokens": {2}, "total_output_tokens": {3}, "mean_tpot_ms": {4}, "median_ttft_ms": {5}{6}}})"
      "\n",
      clients, 10 * clients, 10 * clients * prompt, 10 * clients * 32, tpot, ttft, more);
}

TEST(ServingRows, ArePredictedAsUsersRunThem) {
  const TempFolder folder;
  const Json rows =
      ask("predict " +
          folder.write("t.csv", header + "serve-sglang,h100-sxm5,qwen3-30b-a3b,2,2,,16,512,64\n"
                                         "serve-sglang,h100-sxm5,qwen3-30b-a3b,2,2,1,16,512,64\n"))["rows"];
  const std::string keys =
      "run --chip h100-sxm5 --model qwen3-30b-a3b --software sglang --arg "
      "chips=2,tensor_parallel=2,expert_parallel=1,concurrency=16,prompt_tokens=512,output_tokens=64";
  for (const auto& [row, run] : {std::pair{rows[0], ask(keys)}, {rows[1], ask(keys + ",prefill.chips=1")}}) {
    EXPECT_DOUBLE_EQ(row["predicted_tpot_ms"], run["tpot_ms"]);
    EXPECT_DOUBLE_EQ(row["predicted_ttft_ms"], run["ttft_median_ms"]);
    EXPECT_DOUBLE_EQ(row["predicted_tokens_per_s"], run["tokens_per_s"]);
  }
}

TEST(ServingRows, AnEmptyCellOfThePlanIsSearched) {
  const TempFolder folder;
  const Json rows = ask(
      "predict " +
      folder.write(
          "t.csv",
          header +
              ",h100-sxm5,llama-3.2-1b,8,,,512,512,64\n,h100-sxm5,llama-3.2-1b,8,8,,512,512,64\n"))["rows"];
  EXPECT_GT(rows[0]["predicted_tokens_per_s"].get<double>(),
            1.5 * rows[1]["predicted_tokens_per_s"].get<double>());
}

TEST(ServingRows, ABenchmarksResultNeedsItsChipAndPlan) {
  const TempFolder folder;
  const std::string bare = folder.write("a.json", bench_result(4, 128, 2, 20));
  EXPECT_THAT(call("validate " + bare).err, HasSubstr("does not record its 'chip'"));
  const Json given = ask("validate " + bare + " --chip h100-sxm5 --arg chips=1")["groups"][0];
  EXPECT_EQ(given["model"], "llama-3.2-1b");
  EXPECT_EQ(
      ask("validate " +
          folder.write("b.json",
                       bench_result(4, 128, 2, 20,
                                    R"(, "chip": "h100-sxm5", "num_gpus": "1")")))["groups"][0]["mean_error"],
      given["mean_error"]);
}

TEST(ServingRows, FitTheSoftwareAndItsFirstToken) {
  const TempFolder folder;
  const std::string slow =
      folder.write("slow.yaml", "include: vllm\nserver: [{each_step: 2 ms, front_end: 60 ms}]\n");
  std::string results;
  for (const int clients : {1, 2, 4, 8}) {
    for (const int prompt : {64, 128, 256, 1024}) {
      const Json run =
          ask(fmt::format("run --chip h100-sxm5 --model llama-3.2-1b --software {} --arg "
                          "chips=1,concurrency={},prompt_tokens={},output_tokens=32",
                          slow, clients, prompt));
      results += bench_result(clients, prompt, run["tpot_ms"], run["ttft_median_ms"]);
    }
  }
  const std::string table = folder.write("runs.json", results) + " --chip h100-sxm5 --arg chips=1";
  EXPECT_GT(ask("validate " + table)["groups"][0]["mean_error"], 0.3);
  const std::string out = (std::filesystem::path(slow).parent_path() / "fitted.yaml").string();
  const std::string text = ask("calibrate " + table + " --out " + out)["software_file"];
  EXPECT_THAT(
      text, AllOf(HasSubstr("include: vllm"), HasSubstr("needs: {core.style: simt"), Not(HasSubstr("dram"))));
  const Json after = ask("validate " + table + ",software=" + out)["groups"][0];
  EXPECT_LT(after["mean_error"], 0.05);
  EXPECT_LT(after["ttft_median_error"], 0.1);
}

TEST(TokenCosts, AddUpToTheChipsCost) {
  const Json run = ask(
      "run --chip h100-sxm5 --model llama-3-8b --arg chips=1,batch=32,prompt_tokens=2000,output_tokens=100");
  const double hourly = run["requests_per_s"].get<double>() * 3600e-6 *
                        (2000 * run["usd_per_million_input_tokens"].get<double>() +
                         100 * run["usd_per_million_output_tokens"].get<double>());
  EXPECT_NEAR(hourly / ask("cost --chip h100-sxm5")["usd_per_working_hour"].get<double>(), 1, 0.05);
  EXPECT_GT(run["usd_per_million_output_tokens"], run["usd_per_million_input_tokens"]);
}

}  // namespace
}  // namespace tcosim::test
