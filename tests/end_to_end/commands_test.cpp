#include "helpers/command.hpp"

namespace tcosim::test {
namespace {

constexpr const char* small_study =
    "workloads: [{model: llama-3.2-1b, chips: 1}]\ndesigns: [h100-sxm5, {chip: tpu-v5e, vary: {dram.size: [1 "
    "GiB, 16 "
    "GiB]}}]\n";

TEST(Commands, KernelReportsItsFieldsAndItsProgramRunsAlone) {
  const TempFolder folder;
  const std::string gemm =
      "kernel gemm --chip h100-sxm5 --dtype fp16 --arg m=1000,n=3000 --arg k=2000 --schedule tile_m=128";
  const Json result = ask(gemm);
  expect_fields(result, "time_us cycles macs issued_macs dram_bytes ops_per_s energy_j bound schedule");
  EXPECT_EQ(result["macs"], 6'000'000'000);
  EXPECT_EQ(result["schedule"]["tile_m"], 128);
  const std::string program = folder.write("g.lowered", call(gemm + " --emit lowered").out);
  EXPECT_EQ(ask("kernel " + program + " --chip h100-sxm5")["cycles"], result["cycles"]);
  EXPECT_EQ(ask("kernel " + program + " --chip h100-sxm5 --arg m=2000")["macs"], 12'000'000'000);
  expect_refusal("kernel " + program + " --chip tpu-v5e", 2, "for simt cores");
  EXPECT_EQ(ask("kernel " + folder.write("mine.tile", fused_mlp) +
                " --chip tpu-v4i --arg m=10,width=20,hidden=30")["macs"],
            12'000);
}

TEST(Commands, RunsOperatorsAddUpInGraphOrder) {
  const Json result =
      ask("run --chip a100-sxm4-80gb --model qwen3-8b --task serve --chips 1 --arg "
          "prompt_tokens=300,slo.tpot=30ms");
  expect_fields(result, "time_us memory_bytes ttft_ms tpot_ms tokens_per_s");
  EXPECT_LE(result["tpot_ms"], 30);
  EXPECT_EQ(result["operators"].front()["name"], "prefill.embedding");
  EXPECT_EQ(result["operators"].back()["name"], "decode.host");
  double sum = 0;
  for (const Json& op : result["operators"]) {
    expect_fields(op, "name time_us compute_cycles macs dram_bytes bound");
    EXPECT_LT(op["compute_cycles"], op["time_us"].get<double>() * 1410);
    sum += op["time_us"].get<double>();
  }
  EXPECT_NEAR(sum, result["time_us"], 1e-9 * sum);
}

TEST(Commands, CostFollowsTheDatacenter) {
  const TempFolder folder;
  const Json usual = ask("cost --chip tpu-v4i");
  expect_fields(usual,
                "die_area_mm2 modelled_die_area_mm2 build_cost_usd tdp_w system_tdp_w capex_usd "
                "opex_usd_per_year tco_usd");
  EXPECT_DOUBLE_EQ(usual["system_tdp_w"], 275);
  const Json dear =
      ask("cost --chip tpu-v4i --datacenter " + folder.write("site.yaml", "electricity: 0.16 USD/kWh\n"));
  EXPECT_EQ(dear["capex_usd"], usual["capex_usd"]);
  EXPECT_DOUBLE_EQ(dear["opex"][0]["usd_per_year"], 2 * usual["opex"][0]["usd_per_year"].get<double>());
}

TEST(Commands, PredictPrintsCsvThatValidateScores) {
  const TempFolder folder;
  const std::string predicted =
      call("predict " + folder.write("t.csv", "chip,dtype,m,n,k\nl40s,bf16,64,2048,2048\n")).out;
  EXPECT_THAT(predicted,
              testing::StartsWith("chip,dtype,m,n,k,predicted_us,trust,note\nl40s,bf16,64,2048,2048,"));
  const Json group = ask(
      "validate " + folder.write("m.csv", replaced(predicted, "predicted_us", "measured_us")))["groups"][0];
  EXPECT_NEAR(group["mean_error"], 0, 1e-12);
  EXPECT_LT(group["roofline_bias"], 0);
}

TEST(Commands, SweepWritesItsResultsAndNeverOverwritesOthers) {
  const TempFolder folder;
  const std::string sweep = "sweep " + folder.write("study.yaml", small_study) + " --out ";
  const Json result = ask(sweep + folder.path("out"));
  expect_fields(result["ranking"][0],
                "design perf perf_unit chips capex_usd opex_usd_per_year tco_usd perf_per_tco perf_per_capex "
                "perf_per_system_watt usd_per_million_tokens");
  expect_fields(result["infeasible"][0], "design reason");
  EXPECT_EQ(result["designs"], 3);
  EXPECT_EQ(Json::parse(read_file(folder.path("out/ranking.json")).text), result);
  EXPECT_EQ(call(sweep + folder.path("out") + " --format csv").out,
            read_file(folder.path("out/ranking.csv")).text);
  const std::string theirs = folder.write("other/ranking.csv", "mine\n");
  expect_refusal(sweep + folder.path("other"), 2, "would be overwritten");
  EXPECT_EQ(read_file(theirs).text, "mine\n");
}

TEST(Commands, SweepShowsProgressOnlyOnATerminal) {
  const TempFolder folder;
  const std::string sweep = "sweep " + folder.write("study.yaml", small_study);
  EXPECT_THAT(call(sweep, true).err, HasSubstr("3/3 designs, finishing"));
  EXPECT_EQ(call(sweep).err, "");
  const Result none =
      call("sweep " + folder.write("none.yaml", replaced(small_study, "llama-3.2-1b", "llama-3.1-70b")));
  EXPECT_EQ(none.status, 3);
  EXPECT_THAT(none.out, AllOf(HasSubstr("No design is feasible"), HasSubstr("weights 131.4 GiB")));
}

TEST(Commands, InspectOpensEverythingThatIsListedByNameAndAsAFile) {
  const TempFolder folder;
  const Json entries = ask("list")["entries"];
  std::vector<EmbeddedFile> files;
  std::ranges::copy_if(embedded_files(), std::back_inserter(files),
                       [](const EmbeddedFile& file) { return !file.path.starts_with("configs/starters/"); });
  EXPECT_EQ(entries.size(), files.size());
  for (const Json& entry : entries) {
    const std::string name = entry["name"];
    EXPECT_NE(entry["about"], "") << name;
    EXPECT_EQ(ask("inspect " + name)["kind"], entry["kind"]);
    EXPECT_EQ(call("inspect " + name + " --format csv").status, 0);
  }
  for (const EmbeddedFile& file : files) {
    const std::filesystem::path path(file.path);
    EXPECT_EQ(call("inspect " + folder.write(path.filename().string(), std::string(file.text))).out,
              call("inspect " + path.stem().string()).out);
  }
  const Json model = ask("inspect llama-3-8b --arg context=8192");
  expect_fields(model, "parameters active_parameters macs");
  EXPECT_EQ(model["kv_cache_bytes"], 1 << 30);
}

TEST(Commands, BadInputExitsTwoAndMisfitsThree) {
  expect_refusal("swep", 2, "did you mean 'sweep'?");
  expect_refusal("cost --chp x", 2, "did you mean '--chip'?");
  expect_refusal("cost", 2, "--chip is required");
  expect_refusal("cost --chip h100", 2, "did you mean 'h100-sxm5'?");
  expect_refusal("cost --chip tpu-v5e --format xml", 2, "table, csv, json");
  expect_refusal("cost --chip tpu-v5e --set clock=1GHz --set clock=2GHz", 2, "given twice");
  expect_refusal("kernel gemm --chip tpu-v5e --arg m=1", 2, "--arg n=N,k=N");
  expect_refusal("kernel gemm --chip tpu-v5e --arg m=1,n=1,k=1 --schedule stage=2", 2,
                 "did you mean 'stages'?");
  expect_refusal("kernel gemm --chip tpu-v5e --arg m=1,n=1,k=1 --schedule stages=40", 2,
                 "--schedule stages=40: error:");
  expect_refusal("kernel gemm --chip tpu-v5e --arg m=1e12,n=1e12,k=1e12", 2, "overflows");
  expect_refusal("kernel attention_decode --chip tpu-v5e --arg heads=7,kv_heads=2,kv_length=9,head_dim=8", 2,
                 "heads % kv_heads == 0");
  expect_refusal("run --chip tpu-v5e --model llama-3-8b --task tune", 2, "serve, infer, train");
  expect_refusal("run --chip h100-sxm5 --model llama-3.1-70b --chips 1", 3, "weights 131.4 GiB");
  expect_refusal("cost --chip tpu-v5e --set core.scratchpad.size=4GiB", 3, "reticle");
}

}  // namespace
}  // namespace tcosim::test
