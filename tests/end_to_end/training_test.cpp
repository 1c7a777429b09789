#include <cmath>

#include <fmt/format.h>

#include "helpers/command.hpp"
#include "tcosim/study/tco/goodput.hpp"

namespace tcosim::test {
namespace {

TEST(Goodput, FollowsYoungsRuleWhileFailuresAreRare) {
  // A failure every 100,000 s and checkpoints of 20 s: the best interval is 2,000 s. Checkpoints and lost
  // work then take 1% each, and restarts of 490 s with 10 s of reading 0.5%.
  const study::Datacenter::Failures failures{Seconds{1e8}, Seconds{490}, Seconds{10}, Bandwidth{1e9}};
  const study::Goodput goodput = study::goodput_of(failures, 1000, Bytes{1e10});
  EXPECT_NEAR(goodput.between_checkpoints.value, 2000, 1e-6);
  EXPECT_NEAR(goodput.share, 0.975, 1e-3);
}

TEST(Goodput, Llama3KeptOverNinetyPercent) {
  const Json run =
      ask("run --chip h100-sxm5 --model llama-3.1-405b --task train --chips 16384 --arg "
          "sequence=8192,tokens=15.6e12,tensor_parallel=8,pipeline_parallel=16");
  EXPECT_THAT(run["goodput"].get<double>(), AllOf(testing::Gt(0.9), testing::Lt(0.95)));
  EXPECT_LT(run["run_days_low"], run["run_days"]);
  EXPECT_GT(run["run_days_high"], run["run_days"]);
}

TEST(TrainingFleet, IsOneRunThatPaysForItsSize) {
  const TempFolder folder;
  const auto best = [&](const std::string& more) {
    return ask(
        "sweep " +
        folder.write("study.yaml",
                     "workloads: [{model: llama-3.2-1b, task: train, batch: 1024}]\ndesigns: [h100-sxm5]\n" +
                         more))["ranking"][0];
  };
  const auto each_chip = [](const Json& row) {
    return row["capacity"].get<double>() / row["chips"].get<double>();
  };
  const Json alone = best("");
  const Json fleet = best("demand: {work: 1e13, deadline: 2 days}");
  const double timed = std::stod(replace_all(fleet["plan"].get<std::string>(), ",", ""));
  EXPECT_THAT(fleet["fleet_chips"].get<double>() / timed, AllOf(testing::Gt(0.7), testing::Lt(1.5)));
  EXPECT_LT(each_chip(fleet), 0.9 * each_chip(alone));
  EXPECT_LT(
      each_chip(best("demand: {work: 1e13, deadline: 2 days}\ndatacenter: {failures: {chip_mtbf: 2000 h}}")),
      0.95 * each_chip(fleet));
}

TEST(TrainingFleet, ADeadlineThatItsBatchCannotMeetIsInfeasible) {
  const TempFolder folder;
  const Result done =
      call("sweep " + folder.write("study.yaml",
                                   "workloads: [{model: llama-3.2-1b, task: train, batch: 8}]\ndesigns: "
                                   "[h100-sxm5]\ndemand: {work: 1e13, deadline: 2 days}"));
  EXPECT_EQ(done.status, 3);
  EXPECT_THAT(done.out + done.err, HasSubstr("the demand needs one run on about"));
}

/// Steps of a small model, with their plans pinned.
std::string steps_table(const std::string& software) {
  std::string table = "software,model,chip,chips,batch,sequence,tp,pp,cp,micro_batch,interleave,sharding\n";
  for (const int sequence : {256, 512, 1024, 4096})
    for (const int batch : {2, 4, 16, 64})
      table +=
          fmt::format("{},llama-3.2-1b,h100-sxm5,2,{},{},1,1,1,1,1,optimiser\n", software, batch, sequence);
  return table;
}

TEST(TrainingTables, ARowIsWhatRunGivesAndAnEmptyCellIsSearched) {
  const TempFolder folder;
  const Json rows = ask(
      "predict " +
      folder.write("t.csv",
                   "source,model,chip,chips,dtype,batch,sequence,tensor_parallel,pipeline_parallel,sharding\n"
                   "megatron,llama-3-8b,h100-sxm5,8,fp8,32,4096,4,2,optimiser\nmegatron,llama-3-8b,h100-sxm5,"
                   "8,fp8,32,4096,,,\n"
                   "megatron,llama-3-8b,h100-sxm5,8,fp8,32,4096,3,,\n"))["rows"];
  const Json run =
      ask("run --chip h100-sxm5 --model llama-3-8b --task train --software megatron-core --chips 8 --arg "
          "dtype=fp8,batch=32,sequence=4096,tensor_parallel=4,pipeline_parallel=2,sharding=optimiser");
  EXPECT_NEAR(rows[0]["predicted_step_s"].get<double>() * 1e6 / run["time_us"].get<double>(), 1, 1e-9);
  EXPECT_LT(rows[1]["predicted_step_s"], rows[0]["predicted_step_s"]);
  EXPECT_THAT(rows[2]["note"].get<std::string>(), HasSubstr("multiple of 3"));
}

TEST(TrainingTables, CalibrateFindsTheHostsTimesAgain) {
  const TempFolder folder;
  folder.write("slow.yaml", "include: megatron-core\ntrainer: {each_kernel: 80 us, each_step: 50 ms}\n");
  const Json rows = ask("predict " + folder.write("true.csv", steps_table("slow.yaml")))["rows"];
  const std::vector<std::string> lines = split(trim(steps_table("megatron-core")), '\n');
  std::string measured = lines[0] + ",measured_step_s\n";
  for (std::size_t i = 0; i < rows.size(); ++i)
    measured += fmt::format("{},{}\n", lines[i + 1], rows[i]["predicted_step_s"].get<double>());
  const std::string table = folder.write("measured.csv", measured);
  const Json before = ask("validate " + table)["groups"][0];
  EXPECT_EQ(before["work"], "training");
  EXPECT_GT(before["mean_error"], 0.2);
  EXPECT_LT(
      ask("calibrate " + table + " --chip h100-sxm5 --out " + folder.path("mine.yaml"))["groups"][0]["error"],
      0.01);
  const Json again = ask("predict " + folder.write("again.csv", steps_table("mine.yaml")))["rows"];
  EXPECT_NEAR(again[5]["predicted_step_s"].get<double>() / rows[5]["predicted_step_s"].get<double>(), 1,
              0.02);
}

}  // namespace
}  // namespace tcosim::test
