// The detailed engine, as its users meet it.

#include <fstream>
#include <set>

#include <sys/socket.h>
#include <sys/wait.h>

#include "helpers/command.hpp"
#include "tcosim/engine/detailed/wire.hpp"
#include "tcosim/engine/detailed/worker_process.hpp"

namespace tcosim::test {
namespace {

constexpr const char* gemm = "kernel gemm --chip a100-sxm4-80gb --arg m=1000,n=3000,k=200";

std::string detailed(const std::string& more = "") { return std::string(gemm) + " --engine detailed" + more; }

bool has_children() { return waitpid(-1, nullptr, WNOHANG) != -1; }

TEST(Detailed, SaysWhereTheCyclesWentAndRepeatsItself) {
  const Json result = ask(detailed());
  EXPECT_EQ(result, ask(detailed()));
  EXPECT_EQ(result["engine"], "detailed");
  EXPECT_EQ(result["fast_time_us"], ask(gemm)["time_us"]);
  EXPECT_NE(result["fast_time_us"], result["time_us"]);
  expect_fields(result["causes"], "launch matrix vector loads stores sync idle");
  const Json& rows = result["instructions"];
  const Json product =
      *std::ranges::find(rows, "sum = matrix", [](const Json& row) { return row["instruction"]; });
  EXPECT_NEAR(product["busy_cycles"],
              result["issued_macs"].get<double>() / 108 / 1024 /
                  machine("a100-sxm4-80gb").chip.compute.core.matrix.efficiency,
              5);
  EXPECT_THAT(call(detailed()).out, AllOf(HasSubstr("waiting: loads"), HasSubstr("sum = matrix")));
  EXPECT_THAT(call(detailed(), true).err, HasSubstr("/100 simulated"));
}

TEST(Detailed, ShufflesFollowTheirSeed) {
  const Json spread = ask(detailed(" --shuffles 3"))["spread"];
  EXPECT_LT(spread["least_us"], spread["most_us"]);
  EXPECT_LT(spread["most_us"], 1.2 * spread["least_us"].get<double>());
  EXPECT_EQ(spread, ask(detailed(" --shuffles 3 --seed 1"))["spread"]);
  EXPECT_NE(spread, ask(detailed(" --shuffles 3 --seed 2"))["spread"]);
}

TEST(Detailed, ATraceIsBoundedAndCoversTheRun) {
  const TempFolder folder;
  const std::string path = folder.path("trace.json");
  const Json result = ask(std::string(gemm) + " --trace " + path);
  const Json events = Json::parse(std::ifstream(path))["traceEvents"];
  std::map<std::pair<int, int>, double> ends;
  std::set<std::string> names;
  std::size_t spans = 0;
  double last = 0;
  for (const Json& event : events) {
    if (event["name"] == "thread_name") names.insert(event["args"]["name"].get<std::string>());
    if (event["ph"] != "X") continue;
    ++spans;
    double& end = ends[{event["pid"], event["tid"]}];
    ASSERT_GE(event["ts"], end - 1e-9);
    last = std::max(last, end = event["ts"].get<double>() + event["dur"].get<double>());
  }
  EXPECT_THAT(spans, AllOf(testing::Gt(1000), testing::Le(engine::span_limit)));
  EXPECT_THAT(names, testing::IsSupersetOf(
                         {"loads", "stores", "matrix 3", "vector 0", "scratchpad", "slice 0", "channel 0"}));
  EXPECT_NEAR(last, result["time_us"], 0.5);
  expect_refusal(std::string(gemm) + " --trace " + folder.write("mine.json", "{}"), 2,
                 "would be overwritten");
}

TEST(Detailed, RefusesWhatItCannotDo) {
  expect_refusal("kernel gemm --chip h100-sxm5 --arg m=65536,n=65536,k=65536 --engine detailed", 2,
                 "minutes, over its limit of 1e+10");
  expect_refusal("run --chip h100-sxm5 --model bert-large --arg batch=4096 --chips 1 --engine detailed", 2,
                 "over its limit");
  expect_refusal(std::string(gemm) + " --engine fast --shuffles 2", 2, "only the detailed engine");
  expect_refusal(detailed(" --seed 2"), 2, "add --shuffles");
  expect_refusal(std::string(gemm) + " --engine detail", 2, "did you mean 'detailed'");
}

TEST(Detailed, ADeadlockInOneBlockSaysWhoWaits) {
  const TempFolder folder;
  // The mean block, which the fast engine runs, has one signal for each wait.
  const std::string path = folder.write("p.lowered", R"(program p for simt
    grid i < 2 warps 1 {
      stream first { for j < 2 * i { signal go } }
      stream second { wait go }
    })");
  expect_refusal("kernel " + path + " --chip l4 --engine detailed", 2, "waits for 'go' from 'first'");
  EXPECT_FALSE(has_children());
}

class WithWorker {
 public:
  explicit WithWorker(const std::string& script) {
    const std::string path = folder_.write("worker", script);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    setenv("TCOSIM_WORKER", (script.empty() ? path + "-absent" : path).c_str(), 1);
  }
  WithWorker(const WithWorker&) = delete;
  WithWorker& operator=(const WithWorker&) = delete;
  ~WithWorker() { unsetenv("TCOSIM_WORKER"); }

 private:
  TempFolder folder_;
};

TEST(Worker, ItsEndIsExplainedAndLeavesNoProcess) {
  for (const auto& [script, words] : {std::pair{"#!/bin/sh\nkill -KILL $$\n", "signal 9"},
                                      {"#!/bin/sh\nkill -TERM $$\n", "signal 15"},
                                      {"#!/bin/sh\nexit 7\n", "status 7"},
                                      {"", "cannot start"}}) {
    const WithWorker worker(script);
    expect_refusal(detailed(), 1, words);
    EXPECT_FALSE(has_children());
  }
}

TEST(Worker, EndsByItselfWhenItsCallerHasGone) {
  engine::WorkerProcess worker;
  const hardware::Machine target = toy_systolic();
  // No time passes in this loop, so the worker has no progress to report.
  const char* program = "program p for systolic grid i < 1 { stream s { for j < 1000000000000 { } } }";
  ASSERT_TRUE(engine::message_of(engine::SimulationRequest{target.chip, target.chip.compute.clock, program})
                  .send(worker.descriptor()));
  shutdown(worker.descriptor(), SHUT_WR);
  while (const std::optional<engine::Message> message = engine::Message::receive(worker.descriptor()))
    EXPECT_EQ(message->kind(), engine::MessageKind::Progress);
  EXPECT_EQ(worker.fate(), "ended with the status 1");
}

TEST(Worker, ACallerThatGivesUpEndsIt) {
  const hardware::Machine target = machine("h100-sxm5");
  const kernel::Kernel& kernel = engine::catalogue_kernel("gemm");
  const engine::Executable executable(kernel::lower(kernel, target.chip, {}).or_throw());
  const engine::Mapping mapping = map_kernel(kernel, target, "m=8192,n=8192,k=8192");
  const auto give_up = [](double /*done*/) { throw std::range_error("enough"); };
  EXPECT_EQ(failure_of<std::range_error>([&] {
              engine::simulate(executable, mapping.symbols, target, target.chip.compute.clock, {}, give_up);
            }),
            "enough");
  EXPECT_FALSE(has_children());
}

TEST(Detailed, RunsScaleSimsArraysExactly) {
  const TempFolder folder;
  const std::string layers = folder.write("layers.csv", "Layer,M,N,K,\nL,40,20,50,\n");
  // On 16 rows and 8 columns, a fold takes 2R + C + T - 2 cycles, or R + C + T - 2 if sums stay.
  for (const auto& [dataflow, cycles] :
       {std::pair{"ws", 4 * 3 * (38 + 40)}, {"is", 4 * 5 * (38 + 20)}, {"os", 3 * 3 * (22 + 50)}}) {
    const std::string array = folder.write(
        "array.cfg", fmt::format("[architecture_presets]\nArrayHeight: 16\nArrayWidth: 8\nIfmapSramSzkB: "
                                 "64\nFilterSramSzkB: 64\nOfmapSramSzkB: 64\nDataflow: {}\n",
                                 dataflow));
    const std::string line = fmt::format("run --chip {} --model {} --chips 1 --arg batch=1", array, layers);
    const Json result = ask(line + " --engine detailed");
    EXPECT_EQ(result["operators"][0]["compute_cycles"], cycles);
    const Json fast = ask(line);
    EXPECT_NE(result["time_us"], fast["time_us"]);
    EXPECT_NEAR(result["samples_per_s"].get<double>() * result["time_us"].get<double>(),
                fast["samples_per_s"].get<double>() * fast["time_us"].get<double>(), 1);
  }
}

TEST(Detailed, PredictsATable) {
  const TempFolder folder;
  const std::string table = folder.write("t.csv", "chip,dtype,m,n,k\na100-sxm4-80gb,bf16,1000,3000,200\n");
  EXPECT_DOUBLE_EQ(ask("predict " + table + " --engine detailed")["rows"][0]["predicted_us"],
                   ask(detailed())["time_us"]);
}

TEST(Confirm, ShowsWhetherTheOrderHolds) {
  const TempFolder folder;
  const auto swept = [&](const std::string& row_cycle) {
    return "sweep " +
           folder.write("study.yaml",
                        fmt::format(R"(workloads: [{{model: bert-base, sequence: 128, batch: 2, chips: 1}}]
designs:
  - {{chip: l4, name: cheap, set: {{price: 1000 USD, dram.row_cycle: {}}}}}
  - {{chip: l4, name: dear, set: {{price: 2000 USD}}}}
  - {{chip: l4, name: dearest, set: {{price: 9000 USD}}}}
confirm: 2
)",
                                    row_cycle));
  };
  const Json sound = ask(swept("45 ns"));
  ASSERT_EQ(sound["confirmed"].size(), 2);
  EXPECT_EQ(sound["order_holds"], true);
  EXPECT_GT(sound["confirmed"][0]["share_rerun"], 0.7);
  EXPECT_NEAR(sound["confirmed"][0]["time_ratio"], 1, 0.1);
  // Only the detailed engine sees slow rows.
  const Json slow = ask(swept("5 us"));
  EXPECT_EQ(slow["ranking"][0]["design"], "cheap");
  EXPECT_EQ(slow["order_holds"], false);
  EXPECT_EQ(slow["confirmed"][0]["rank"], 2);
  EXPECT_THAT(call(swept("5 us")).out, HasSubstr("another design wins"));
}

TEST(Confirm, JudgesNoOrderIfTooLittleCanBeRerun) {
  const TempFolder folder;
  const std::string line = "sweep " + folder.write("study.yaml",
                                                   "workloads: [{model: multiply-32, batch: 16000000, chips: "
                                                   "1}]\ndesigns: [a100-sxm4-80gb]\nconfirm: 1\n");
  EXPECT_TRUE(ask(line).at("order_holds").is_null());
  EXPECT_THAT(call(line).out, HasSubstr("The order is not confirmed"));
}

TEST(Detailed, ArrivalsSlowDownWithTheOperators) {
  const TempFolder folder;
  const std::string model = folder.write(
      "m.json",
      R"({"model_type": "gpt2", "n_layer": 1, "n_embd": 128, "n_head": 2, "n_positions": 128, "vocab_size": 512})");
  const std::string line =
      "run --chip l4 --chips 1 --set on_chip.size=0B,dram.banks=1,dram.row_cycle=5us --arg "
      "prompt_tokens=16,output_tokens=4,rate=2000,requests=50 --model " +
      model;
  const Json fast = ask(line);
  const Json slow = ask(line + " --engine detailed");
  const double ratio = slow["time_us"].get<double>() / fast["time_us"].get<double>();
  EXPECT_GT(ratio, 1.05);
  EXPECT_NEAR(slow["requests_per_s"].get<double>() * ratio, fast["requests_per_s"], 0.01);
}

TEST(Issue, BothEnginesReachThePublishedRatesOfMultiplyAdds) {
  // clpeak's results, in Gop/s. Its GTX 480 ran at 1550 MHz.
  for (const auto& [chip_and_type, chains, measured] : {std::tuple{"radeon-hd-5870 --dtype fp32", 1, 542},
                                                        {"radeon-hd-5870 --dtype fp32", 4, 2139},
                                                        {"radeon-hd-5870 --dtype int32", 1, 270},
                                                        {"radeon-hd-5870 --dtype int32", 4, 540},
                                                        {"radeon-hd-5870 --dtype fp64", 4, 541},
                                                        {"radeon-hd-6970 --dtype fp32", 1, 674},
                                                        {"radeon-hd-6970 --dtype fp32", 4, 2601},
                                                        {"radeon-hd-6970 --dtype int32", 1, 337},
                                                        {"radeon-hd-6970 --dtype int32", 4, 538},
                                                        {"radeon-hd-6970 --dtype fp64", 4, 671},
                                                        {"gtx-480 --set clock=1550MHz --dtype fp32", 4, 1471},
                                                        {"gtx-480 --set clock=1550MHz --dtype int32", 4, 743},
                                                        {"mi100 --dtype int32", 4, 7380},
                                                        {"mi100 --dtype int24", 4, 20833}}) {
    const Json result = ask(fmt::format(
        "kernel mad_chain --chip {} --arg chains={},n=122880 --engine detailed", chip_and_type, chains));
    const double operations = 2.0 * chains * 2048 * 122'880;
    EXPECT_NEAR(result["ops_per_s"].get<double>() / 1e9, measured, 0.1 * measured) << chip_and_type;
    EXPECT_NEAR(operations / result["fast_time_us"].get<double>() / 1e3, measured, 0.1 * measured)
        << chip_and_type;
  }
}

TEST(Studies, NarrowLimbsComeCloserWhereWideMultipliesAreDear) {
  std::map<std::pair<std::string, std::string>, double> speeds;
  const Json result = ask("sweep limb-width");
  for (const Json& row : result["workloads"]) speeds[{row["design"], row["workload"]}] = row["perf"];
  const auto gain = [&](const char* design) {
    return speeds.at({design, "24-bit limbs"}) / speeds.at({design, "32-bit limbs"});
  };
  // On the GTX 480, a multiply costs 2: nine of them and 7 other instructions, against sixteen and 26.
  // Counting the loop takes 2 more.
  EXPECT_NEAR(gain("gtx-480"), (9 * 2 + 7 + 2) / (16 * 2 + 26 + 2.0), 0.02);
  EXPECT_NEAR(gain("radeon-hd-5870"), 0.63, 0.02);
  EXPECT_NEAR(gain("radeon-hd-6970"), 0.89, 0.02);
}

}  // namespace
}  // namespace tcosim::test
