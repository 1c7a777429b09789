#include "helpers/command.hpp"
#include "tcosim/study/store/database.hpp"

namespace tcosim::test {
namespace {

constexpr const char* quick_work = "workloads: [{model: lstm, task: infer, batch: 8, chips: 1}]\n";
constexpr const char* six_designs =
    "designs:\n- {chip: tpu-v5e, vary: {cores: [1, 2], clock: [1 GHz, 1.2 GHz, 9 GHz]}}\n";

class Sweeps : public testing::Test {
 protected:
  /// The command for a study of quick work.
  std::string sweep(const std::string& rest, const std::string& out = "out") const {
    return "sweep " + folder.write("study.yaml", quick_work + rest) + " --out " + folder.path(out);
  }
  std::int64_t stored(const std::string& sql) const {
    return study::Database(folder.path("out/sweep.sqlite"), study::Database::Access::Read).integer(sql);
  }

  TempFolder folder;
};

TEST_F(Sweeps, RunningAgainEvaluatesOnlyWhatIsNewOrChanged) {
  const Json first = ask(sweep(six_designs));
  EXPECT_EQ(first["evaluated"], 4);
  const Json again = ask(sweep(six_designs));
  EXPECT_EQ(again["evaluated"], 0);
  EXPECT_EQ(again["ranking"], first["ranking"]);
  EXPECT_EQ(stored("SELECT count(*) FROM results"), 6);
  EXPECT_EQ(stored("SELECT count(*) FROM results WHERE cause = 'clock'"), 2);
  EXPECT_EQ(stored("SELECT count(*) FROM variants WHERE inputs LIKE '%pue: %'"), 1);
  EXPECT_EQ(ask(sweep(replaced(six_designs, "[1, 2]", "[1, 2, 3]")))["evaluated"], 2);

  const std::string dearer = six_designs + std::string("datacenter: {pue: 2}\n");
  const Json repriced = ask(sweep(dearer));
  EXPECT_EQ(repriced["evaluated"], 0);
  EXPECT_EQ(repriced["ranking"], ask(sweep(dearer, "fresh"))["ranking"]);
  EXPECT_NE(repriced["ranking"], first["ranking"]);
}

TEST_F(Sweeps, AnEditedModelOrChipFileGetsNoStaleResult) {
  const std::string layers = "Layer, M, N, K,\nfc, 64, 512, 512,\n";
  folder.write("net.csv", layers);
  folder.write("mine.yaml", "{base: tpu-v5e, clock: 1 GHz}");
  const std::string command =
      "sweep " + folder.write("s.yaml", "{workloads: [{model: net.csv, chips: 1}], designs: [mine.yaml]}") +
      " --out " + folder.path("out");
  const auto perf = [&] { return ask(command)["ranking"][0]["perf"].get<double>(); };
  const double first = perf();
  folder.write("net.csv", replaced(layers, "512, 512", "4096, 4096"));
  const double second = perf();
  EXPECT_LT(second, first);
  folder.write("mine.yaml", "{base: tpu-v5e, clock: 0.2 GHz}");
  EXPECT_LT(perf(), second);
  EXPECT_EQ(stored("SELECT count(*) FROM files WHERE content IS NOT NULL"), 6);
}

TEST_F(Sweeps, OtherFilesAndNewerStoresAreLeftAlone) {
  const std::string notes = folder.write("text/sweep.sqlite", std::string(500, 'x'));
  expect_refusal(sweep(six_designs, "text"), 2, "not a sweep's store");
  EXPECT_EQ(read_file(notes).text, std::string(500, 'x'));
  study::Database(folder.write("theirs/sweep.sqlite", ""), study::Database::Access::Write)
      .run("CREATE TABLE mine (x)");
  expect_refusal(sweep(six_designs, "theirs"), 2, "another program's database");
  ask(sweep(six_designs, "edited"));
  folder.write("edited/ranking.csv", "design,my notes\n");
  expect_refusal(sweep(six_designs, "edited"), 2, "would be overwritten");
  ask(sweep(six_designs));
  study::Database(folder.path("out/sweep.sqlite"), study::Database::Access::Write)
      .run("PRAGMA user_version = 2");
  expect_refusal(sweep(six_designs), 2, "format 2");
  expect_refusal("export " + folder.path("out"), 2, "format 2");
}

TEST_F(Sweeps, TimingsOfAnotherModelVersionAreKeptButNotUsed) {
  ask(sweep(six_designs));
  study::Database(folder.path("out/sweep.sqlite"), study::Database::Access::Write)
      .run("UPDATE timings SET model_version = 'old', digest = randomblob(16)");
  EXPECT_EQ(ask(sweep(six_designs))["evaluated"], 4);
  EXPECT_EQ(stored("SELECT count(*) FROM timings"), 8);
}

TEST_F(Sweeps, ShardsMergeIntoTheSameRanking) {
  const Json whole = ask(sweep(six_designs, "whole"));
  EXPECT_EQ(ask(sweep(six_designs) + " --shard 1/2")["designs"], 3);
  EXPECT_FALSE(std::filesystem::exists(folder.path("out/sweep.sqlite")));
  ask(sweep(six_designs) + " --shard 2/2");
  folder.write("out/shard-9-of-9.sqlite", std::string(500, 'x'));
  const Json merged = ask(sweep(six_designs));
  EXPECT_EQ(merged["evaluated"], 0);
  EXPECT_EQ(merged["ranking"], whole["ranking"]);
  EXPECT_THAT(merged["notes"].dump(), HasSubstr("shard-9-of-9.sqlite was not merged"));
  EXPECT_EQ(ask(sweep(six_designs) + " --shard 1/3")["evaluated"], 0);
  expect_refusal(sweep(six_designs) + " --shard 0/2", 2, "--shard");
  expect_refusal(sweep(six_designs) + " --shard 3", 2, "I/N");
  expect_refusal("sweep --shard 1/2", 2, "--out");
  expect_refusal(sweep(six_designs + std::string("search: 2")) + " --slurm 2", 2, "a search");
}

TEST_F(Sweeps, EveryRowExportsAsAChipThatGivesItsNumbers) {
  folder.write("mine.yaml",
               "{base: tpu-v4i, constants_from: tpu-v5e, die_area: 390 mm2, nre: {estimate: 9e7 USD, range: "
               "[5e7 USD, 2e8 USD]}}");
  const Json ranking = ask(sweep(R"(designs:
- l40s
- {chip: h100-sxm5, name: 'it''s: "mine" #1', set: {price: 9000 USD, tdp: 500 W}, vary: {cores: [64, 100]}}
- {chip: mine.yaml, set: {volume: 5e4}, vary: {core.scratchpad.size: [8 MiB, 32 MiB]}})"))["ranking"];
  ASSERT_EQ(ranking.size(), 5);
  std::filesystem::remove(folder.path("mine.yaml"));
  for (std::size_t rank = 1; rank <= ranking.size(); ++rank) {
    ask(fmt::format("export {} {} --out {}", folder.path("out"), rank, folder.path("chip.yaml")));
    const Json alone = ask(sweep("designs: [chip.yaml]", "alone"))["ranking"][0];
    for (const char* field :
         {"design", "perf", "tco_usd", "die_area_mm2", "tdp_w", "software_share", "trust", "plan"})
      EXPECT_EQ(alone[field], ranking[rank - 1][field]) << field;
  }
  EXPECT_THAT(call("export " + folder.path("out") + " l40s").out, HasSubstr("base: l40s\n"));
  expect_refusal("export " + folder.path("out") + " 6", 2, "no design has the rank 6");
  expect_refusal("export " + folder.path("out") + " --out " + folder.path("study.yaml"), 2,
                 "would be overwritten");
  expect_refusal("export " + folder.path("none"), 2, "no sweep is stored");
}

TEST_F(Sweeps, ConstraintsApplyBeforeSimulating) {
  const Json all = ask(sweep(six_designs, "all"));
  for (const auto& [key, field, unit] : {std::tuple{"die_area", "die_area_mm2", "mm2"},
                                         {"tdp", "tdp_w", "W"},
                                         {"capex", "capex_usd", "USD"}}) {
    std::vector<double> values;
    for (const Json& row : all["ranking"]) values.push_back(row[field]);
    std::ranges::sort(values);
    const Json held = ask(
        sweep(six_designs + fmt::format("constraints: {{{}: {} {}}}", key, (values[1] + values[2]) / 2, unit),
              key));
    EXPECT_EQ(held["evaluated"], 2) << key;
    EXPECT_EQ(held["ranking"].size(), 2) << key;
  }
  const Result table = call(sweep(replaced(six_designs, "vary", "constraints: {build_cost: 1 USD}, vary")));
  EXPECT_EQ(table.status, 3);
  EXPECT_THAT(table.out,
              AllOf(HasSubstr("- constraint: 4 designs, such as"), HasSubstr("- clock: 2 designs")));
}

TEST_F(Sweeps, KeysThatClashRuleOutOnlyTheirDesign) {
  const Json result =
      ask(sweep("designs: [{chip: tpu-v5e, set: {core.matrix.rate: {fp32: 0, int4: 0}}, "
                "vary: {core.matrix.rate: {bf16: [1, 0], int8: [2, 0]}}}]"));
  ASSERT_FALSE(result["infeasible"].empty());
  EXPECT_EQ(result["infeasible"].back()["cause"], "keys");
  EXPECT_THAT(result["infeasible"].back()["reason"].dump(), HasSubstr("no rate for any type"));
}

TEST_F(Sweeps, ASearchThatFindsNothingSaysThatItOnlySearched) {
  EXPECT_THAT(unwrapped(call(sweep(six_designs + std::string("search: 2\nconstraints: {tdp: 1 W}"))).out),
              AllOf(HasSubstr("No feasible design was found."), HasSubstr("a feasible one may remain")));
}

TEST_F(Sweeps, EachVariantIsRankedAsIfItWereAlone) {
  const std::string varied =
      six_designs + std::string("vary: {datacenter.pue: [1.1, 2], workload.batch: [8, 64]}");
  const Json result = ask(sweep(varied));
  EXPECT_EQ(result["evaluated"], 8);
  ASSERT_EQ(result["ranking"].size(), 16);
  EXPECT_EQ(result["variants"][2]["variant"], "datacenter.pue=2 workload.batch=8");
  const Json alone = ask(sweep(six_designs + std::string("datacenter: {pue: 2}"), "alone"))["ranking"];
  EXPECT_EQ(result["variants"][2]["winner"], alone[0]["design"]);
  for (std::size_t rank = 0; rank < 4; ++rank)
    for (const auto& [field, value] : alone[rank].items())
      EXPECT_EQ(result["ranking"][8 + rank][field], value) << field;
  expect_refusal("export " + folder.path("out"), 2, "4 variants");
  EXPECT_EQ(ask("export " + folder.path("out") + " --variant 3")["design"], alone[0]["design"]);
}

TEST_F(Sweeps, SayWhichVariedKeysChangedNothing) {
  const std::string notes =
      ask(sweep(R"(designs: [{chip: tpu-v5e, vary: {dram.banks: [8, 16], cores: [1, 2]}}]
vary: {workload.name: [a, b], datacenter.pue: [1.1, 2]})"))["notes"]
          .dump();
  EXPECT_THAT(notes, AllOf(HasSubstr("For tpu-v5e, varying 'dram.banks' changed nothing"),
                           HasSubstr("Varying 'workload.name' changed nothing"),
                           Not(HasSubstr("'cores' changed")), Not(HasSubstr("pue' changed"))));
}

TEST_F(Sweeps, ASearchIsTheSameOnAnyThreadsAndWithAnyStore) {
  const std::string study = R"(designs:
- {chip: tpu-v5e, vary: {clock: {from: 0.5 GHz, to: 2 GHz, step: 1 kHz}, dram.bandwidth: {from: 100 GB/s, to: 900 GB/s, step: 1 GB/s}}}
search: {budget: 30, seed: 4, goal: pareto})";
  const Json one = ask(sweep(study) + " --jobs 1");
  EXPECT_EQ(one["evaluated"], 30);
  EXPECT_GT(one["space"], 1'000'000'000);
  EXPECT_EQ(one["ranking"][0]["pareto"], true);
  EXPECT_EQ(ask(sweep(study, "two") + " --jobs 2")["ranking"], one["ranking"]);
  EXPECT_EQ(ask(sweep(study))["ranking"], one["ranking"]);
  EXPECT_THAT(unwrapped(call(sweep(study)).out),
              AllOf(HasSubstr("Pareto front"), HasSubstr("a better one may")));
  EXPECT_NE(ask(sweep(replaced(study, "seed: 4", "seed: 5")))["ranking"], one["ranking"]);
}

TEST(Notes, NameVariedKeysThatCostNothing) {
  const TempFolder folder;
  const std::string study = folder.write("s.yaml", R"(
workloads: [{model: lstm, batch: 4}]
designs: [{chip: tpu-v5e, vary: {dram.efficiency: [0.5, 0.9], core.matrix.count: [2, 4]}}]
)");
  EXPECT_THAT(ask("sweep " + study)["notes"].dump(), AllOf(HasSubstr("'dram.efficiency' all cost the same"),
                                                           Not(HasSubstr("'core.matrix.count' all cost"))));
}

TEST(Notes, NameChoicesAndPortsThatCostNothing) {
  const TempFolder folder;
  const std::string study = folder.write("s.yaml", R"(
workloads: [{model: lstm, batch: 4, dtype: fp8}]
designs: [{chip: tpu-v5e, vary: {links.domain: [16], links.topology: [ring, torus], network.bandwidth: [1 GB/s, 50 GB/s]}}]
)");
  EXPECT_THAT(ask("sweep " + study)["notes"].dump(), AllOf(HasSubstr("'links.topology' all cost the same"),
                                                           HasSubstr("the lowest 'network.bandwidth' wins"),
                                                           HasSubstr("no 'core.matrix.rate.fp8'")));
}

TEST(Maturity, HoldsWhereASoftwareHasNoKernelsForTheChip) {
  const TempFolder folder;
  const auto sweep = [&](const std::string& software) {
    return ask("sweep " + folder.write("s.yaml", "designs: [tpu-v5e]\nworkloads: [{model: lstm, batch: 4" +
                                                     software + "}]"));
  };
  const auto foreign = sweep(", software: cublas");
  EXPECT_EQ(foreign["ranking"][0]["software_share"], 0.85);
  EXPECT_THAT(foreign["notes"].dump(), HasSubstr("cublas has no matmul kernels for tpu-v5e"));
  EXPECT_EQ(sweep(", software: xla")["ranking"][0]["software_share"], 1);
}

TEST(Fleets, OfAMixCountEachWorkloadsReplicas) {
  const TempFolder folder;
  const auto result = ask("sweep " + folder.write("s.yaml", R"(
workloads: [{name: a, model: lstm, batch: 4}, {name: b, weight: 3, model: lstm, batch: 4}]
designs: [tpu-v5e]
demand: 1e6 mixes/s
)"));
  const double first = result["workloads"][0]["replicas_in_mix"];
  const double second = result["workloads"][1]["replicas_in_mix"];
  EXPECT_NEAR(second, 3 * first, 3);
  EXPECT_EQ(first + second, result["ranking"][0]["replicas"]);
}

}  // namespace
}  // namespace tcosim::test
