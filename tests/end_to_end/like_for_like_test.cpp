// Rankings that compare their designs on the same terms.

#include "helpers/command.hpp"

namespace tcosim::test {
namespace {

const std::string small_work = "workloads: [{model: llama-3.2-1b, batch: 8, chips: 1}]\n";

TEST(LikeForLike, TheDesignsOfAnEntryShareOneAssumptionAboutSoftware) {
  const TempFolder folder;
  const auto sweep = [&](const std::string& vary) {
    const std::string study = small_work + "designs: [{chip: tpu-v5e, vary: " + vary + "}]\n";
    return ask("sweep " + folder.write("s.yaml", study) + " --out " + folder.path("out"))["ranking"];
  };
  const Json redesigned = sweep("{dram.bandwidth: [820 GB/s, 821 GB/s]}");
  EXPECT_NEAR(redesigned[0]["perf"].get<double>() / redesigned[1]["perf"].get<double>(), 1, 0.002);

  // The unchanged design is exported as it was ranked.
  for (const int rank : {1, 2}) {
    const std::string file =
        folder.write("d.yaml", call(fmt::format("export {} {}", folder.path("out"), rank)).out);
    const Json again =
        ask("sweep " + folder.write("t.yaml", fmt::format("{}designs: [{}]\n", small_work, file)));
    EXPECT_EQ(again["ranking"][0]["perf"], redesigned[rank - 1]["perf"]);
  }
  // A volume redesigns nothing, so these keep their maker's software: 85%, and not 77% on average.
  EXPECT_NEAR(sweep("{volume: [1e5, 1e6]}")[0]["perf"].get<double>() / redesigned[0]["perf"].get<double>(),
              0.85 / 0.77, 0.02);
}

TEST(LikeForLike, AFleetLoadsEachReplicaAsFarAsItsTargetsAllow) {
  const TempFolder folder;
  const auto fleet = [&](double gap, const std::string& keys) {
    std::string rows = gap > 0 ? "timestamp,prompt_tokens,output_tokens\n" : "prompt_tokens,output_tokens\n";
    for (int i = 0; i < 400; ++i)
      rows += (gap > 0 ? fmt::format("{},", i * gap) : "") +
              fmt::format("{},{}\n", 200 + i * 37 % 1500, 20 + i * 13 % 200);
    const std::string study = fmt::format(
        "workloads: [{{model: llama-3.2-1b, trace: {}, slo: {{ttft: 1 s, tpot: 20 ms}}, pools.prefill: none, "
        "chunk_tokens: 8192{}}}]\ndesigns: "
        "[h100-sxm5]\n"
        "demand: 1e7 tokens/s\n",
        folder.write("t.csv", rows), keys);
    const Json row = ask("sweep " + folder.write("s.yaml", study))["ranking"][0];
    EXPECT_LE(row["ttft_p99_ms"], 1000);
    EXPECT_LE(row["tpot_p99_ms"], 20);
    return row["fleet_chips"].get<double>();
  };
  const double loaded = fleet(2, "");
  EXPECT_NEAR(fleet(20, "") / loaded, 1, 0.02) << "the trace's own rate says nothing about the fleet";
  EXPECT_NEAR(fleet(0, "") / loaded, 1, 0.15) << "a trace with no times arrives at random";
  EXPECT_NEAR(fleet(2, ", rate: 5000") / loaded, 1, 0.15) << "a high rate fills the replicas by hand";
}

TEST(LikeForLike, AFleetsReplicasShareItsBursts) {
  const TempFolder folder;
  std::string rows = "timestamp,prompt_tokens,output_tokens\n";
  for (int i = 0; i < 600; ++i) {
    const int burst = i / 200;
    rows += fmt::format("{},{},10\n", burst * 100 + i % 200 * 0.01, 2000 + i * 37 % 4000);
  }
  const auto chips = [&](const std::string& keys, const char* field) {
    const std::string study = fmt::format(
        "workloads: [{{model: llama-3.2-1b, trace: {}, slo.ttft: 500 ms{}}}]\ndesigns: [l40s]\n{}",
        folder.write("t.csv", rows), keys, keys.empty() ? "demand: {rate: 1000 requests/s, peak: 1}\n" : "");
    return ask("sweep " + folder.write("s.yaml", study))["ranking"][0][field].get<double>();
  };
  // A fleet adds spares, and comes in servers of eight.
  const double needed = chips(", rate: 1000", "chips");
  EXPECT_NEAR(chips("", "fleet_chips"), needed, 0.05 * needed + 8);
}

TEST(LikeForLike, AChipThatCannotStayUnderItsTdpIsNotRanked) {
  const TempFolder folder;
  const Json result = ask(
      "sweep " + folder.write("s.yaml", small_work + "designs: [l4, {chip: h100-sxm5, set: {tdp: 10 W}}]\n"));
  EXPECT_EQ(result["ranking"].size(), 1);
  EXPECT_EQ(result["infeasible"][0]["cause"], "tdp");
  expect_refusal("kernel gemm --chip h100-sxm5 --set tdp=10W --arg m=1024,n=1024,k=1024", 3, "TDP of 10 W");
}

TEST(LikeForLike, OnChipMemoryThatIsOnlyGivenASizeSlowsNothing) {
  const TempFolder folder;
  ASSERT_EQ(call("init chip --out " + folder.path("chip.yaml")).status, 0);
  const std::string run =
      "run --model llama-3-8b --chips 1 --arg batch=64 --chip " + folder.path("chip.yaml");
  const double plain = ask(run)["tokens_per_s"];
  EXPECT_GE(ask(run + " --set on_chip.size=128MiB")["tokens_per_s"], 0.995 * plain);
  EXPECT_GE(ask(run + " --set on_chip.size=128MiB,on_chip.bytes_per_cycle_per_core=64")["tokens_per_s"],
            0.99 * plain)
      << "memory that is slower than DRAM keeps nothing";
}

}  // namespace
}  // namespace tcosim::test
